package io.harvesterhci.vgpu.lab.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Helm makes of the chart. It needs no cluster. */
class ChartIT {
    @ParameterizedTest
    @CsvSource({
        "driver.timeout, 1h",
        "agent.rescanInterval, 10",
        "agent.fatalXids, all",
        "logLevel, loud",
        "ownedNodes, rack=a;b",
        "admission.webhooks, off",
        "admission.certificateLifetime, 5s",
        "launcher.sysResource, maybe",
        "passthrough.enabled, maybe",
        "driver.selector, ''"
    })
    void aValueThatWouldStopThePodsIsRefusedByName(String name, String value) {
        assertThat(refusalOf(name + "=" + value)).contains(name + " is \"" + value + "\", but must be");
    }

    @ParameterizedTest
    @ValueSource(strings = {"loglevel", "agent.rescanIntervall", "agent.resources.limit"})
    void aMisspeltValueIsRefusedByName(String name) {
        assertThat(refusalOf(name + "=1")).contains(name.substring(name.lastIndexOf('.') + 1));
    }

    /** With --reuse-values, a chart gets none of the defaults that are newer than the release. */
    @Test
    void valuesThatAnOlderReleaseLacksHaveTheirDefaults() {
        String absent = Stream.of(
                        "ownedNodes",
                        "admission",
                        "launcher",
                        "passthrough",
                        "driver.podPrefix",
                        "driver.addon",
                        "agent.devicePluginDir")
                .map(name -> name + "=null")
                .collect(joining(","));

        assertThat(template("--set", absent).succeeded()).isEqualTo(template().succeeded());
    }

    @Test
    void ownedNodesTakesAListOfSelectorsOrEveryNode() {
        assertThat(template("--set-json", "ownedNodes=[\"rack=a,gpu\", \"rack=b\"]")
                        .succeeded())
                .contains("--owned-nodes=rack=a,gpu", "--owned-nodes=rack=b");
        assertThat(template("--set", "ownedNodes=*").succeeded()).contains("--owned-nodes=*");
    }

    @ParameterizedTest
    @CsvSource({
        "auto, harvesterhci.io/v1beta1/Addon, true",
        "auto, kubevirt.io/v1, false",
        "false, harvesterhci.io/v1beta1/Addon, false",
        "true, kubevirt.io/v1, true"
    })
    void passthroughIsOnInHarvesterAndElsewhereOnRequest(String choice, String api, boolean isOn) {
        assertThat(template("--set=passthrough.enabled=" + choice, "--api-versions=" + api)
                        .succeeded())
                .contains("--passthrough=" + isOn)
                .doesNotContain("--passthrough=" + !isOn);
    }

    @Test
    void monitoringIsMadeOnRequest() {
        assertThat(template().succeeded()).doesNotContain("monitoring.coreos.com");
        assertThat(template(
                                "--set=global.cattle.url=x",
                                "--set=metrics.serviceMonitor=true,metrics.alerts=true,metrics.labels.team=a")
                        .succeeded())
                .contains("kind: ServiceMonitor", "kind: PrometheusRule", "\"team\": \"a\"", "{{ $labels.node }}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "family.pascal",
                "family.volta",
                "family.turing",
                "family.ampere",
                "family.hopper",
                "family.ada",
                "family.blackwell",
                "gpus",
                "framebuffer-mib"
            })
    void theNodeFeatureRuleKeepsItsNames(String name) {
        assertThat(template("--set=nodeLabels.rule=true", "--api-versions=nfd.k8s-sigs.io/v1alpha1")
                        .succeeded())
                .contains("vgpu.harvesterhci.io/" + name + ":");
    }

    private static String refusalOf(String setting) {
        Command refused = template("--set", setting);
        assertThat(refused.exitCode()).isNotZero();
        return refused.errors();
    }

    private static Command template(String... flags) {
        return Command.run("""
                . "$1/lib/common.sh"
                . "$1/lib/addons.sh"
                local_helm template "$ROOT/deploy/chart/harvester-vgpu" "${@:2}"
                """, Lab.concat(List.of("bash", "-s", Lab.DIRECTORY.toString()), flags));
    }
}
