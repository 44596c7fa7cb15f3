package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.AddonRelease.NAME;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.app.Run;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code vgpu take-over} and {@code vgpu hand-back}. */
class TakeOverCommandTest {
    private final World world = World.withGpuEnabled("a2");
    private AddonRelease release;

    @BeforeEach
    void runAVmBesidePciDevices(@TempDir Path directory) throws IOException {
        world.ask(Q4, 0).settle().startVm("desktop", Q4);
        world.harvester.addVm("desktop", "Always", Q4);
        release = new AddonRelease(world, directory).besidePciDevices("v1.7.1");
    }

    @AfterEach
    void close() {
        release.close();
    }

    @Test
    void aFreshInstallSaysWhatToDoNextAndIsSilentOnceThatIsDone() {
        Map<String, String> vgpus = world.vgpus();
        assertThat(release.succeed("status")).contains("kubectl vgpu take-over --all");
        assertThat(release.vgpu("doctor").output())
                .contains("ok    pcidevices-controller", "kubectl vgpu take-over --all");

        assertThat(release.succeed("take-over --all --yes"))
                .contains("VM default/desktop on node1 runs on, and keeps " + World.slot(0))
                .endsWith("The add-on has node1.\n");

        assertThat(release.values()).isEqualTo("logLevel: warn # until the audit\nownedNodes: \"*\"\n");
        assertThat(release.role()).isEqualTo("Owner");
        assertThat(release.hasPciDevicesPod()).isFalse();
        assertThat(world.vgpus()).isEqualTo(vgpus);
        assertThat(release.succeed("doctor")).doesNotContain("take-over", "Node node1");
    }

    @Test
    void aSecondRunWritesNothingAndAsksNothing() {
        release.succeed("take-over node1 --yes");
        release.succeed("take-over node1");
        release.succeed("hand-back node1 --yes");
        release.succeed("hand-back node1");

        assertThat(release.terminal.api.writes).hasSize(2);
        assertThat(release.role()).isEqualTo("Companion");
        assertThat(release.hasPciDevicesPod()).isTrue();
    }

    @Test
    void nothingIsWrittenWithoutAnAnswerOrInADryRun() {
        assertThat(release.refusalOf("take-over --all")).contains("no terminal", "--yes");
        assertThat(release.succeed("take-over node1 --dry-run --yes"))
                .contains("ownedNodes: \"kubernetes.io/hostname in (node1)\"");
        assertThat(release.refusalOf("take-over node9 --yes")).contains("no node \"node9\"; there are: node1");
        assertThat(release.vgpu("take-over").exitCode()).isEqualTo(2);
        assertThat(release.vgpu("hand-back node1 --all").exitCode()).isEqualTo(2);
        assertThat(release.terminal.api.writes).isEmpty();
    }

    @Test
    void aNodeThatJoinsLaterIsTakenOverAndOneThatWasHandedBackIsNot() {
        release.succeed("take-over --all --yes");
        release.succeed("hand-back node1 --yes");
        assertThat(release.values()).contains("kubernetes.io/hostname notin (node1)");

        addNode("");
        world.api.edit(Pod.class, "agent", "spec: {nodeName: node2}");
        world.settle();

        assertThat(world.harvester.cluster.coexistence().takenNodes()).containsExactly("node2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nodeSelector: {gpu: a} |                                                          | agent.nodeSelector
                                   | spec: {taints: [{key: witness, effect: NoSchedule}]},    | the taint witness
            """)
    void aNodeOnWhichTheAgentCannotRunIsNamedWithTheCause(String agent, String node, String cause) {
        release.terminal.api.chart.edit(
                DaemonSet.class, "agent", "spec: {template: {spec: {%s}}}".formatted(requireNonNullElse(agent, "")));
        addNode(requireNonNullElse(node, ""));

        assertThat(release.refusalOf("take-over node2 --yes")).contains("cannot run on node2", cause);
        assertThat(release.succeed("take-over --all --yes")).contains("cannot run on node2", cause);
        assertThat(release.role()).isEqualTo("Owner");
    }

    @Test
    void anAgentThatIsNotReadyOrCannotServeTheClaimsIsARefusal() {
        world.harvester.setAgentReady(false);
        world.api.edit(SRIOVNetworkDevice.class, "node1-eno2", "spec: {nodeName: node1, numVFs: 4}");

        assertThat(release.refusalOf("take-over --all --yes"))
                .contains("is not ready", "SRIOVNetworkDevice node1-eno2", "passthrough.enabled");
    }

    @Test
    void theFirstReleaseGetsNoValueThatWouldMakeItsAddonFail() {
        release.terminal.api.chart.edit(
                Deployment.class, "manager", "spec: {template: {spec: {containers: [{args: [manager]}]}}}");

        assertThat(release.refusalOf("take-over --all --yes")).contains("Upgrade it first");
        release.succeed("take-over node1 --yes");
    }

    @Test
    void aHandBackSaysWhichVfsWillLoseTheirSettings() {
        release.succeed("take-over --all --yes");
        world.api.edit(SRIOVNetworkDevice.class, "node1-eno2", "spec: {nodeName: node1}");
        assertThat(release.succeed("hand-back node1 --dry-run")).doesNotContain("node1-eno2");
        world.api.edit(
                SRIOVNetworkDevice.class,
                "node1-eno2",
                "metadata: {annotations: {%s: '{\"0\":{\"trust\":true}}'}}".formatted(Keys.VF_SETTINGS_ANNOTATION));

        assertThat(release.succeed("hand-back node1 --dry-run")).contains("node1-eno2 lose their MAC addresses");
    }

    @Test
    void aMissingRightIsNamed() {
        release.terminal.api.forbidden.add("patch addons");
        assertThat(release.refusalOf("take-over --all --yes")).contains("may not patch addons.harvesterhci.io");
        release.terminal.api.forbidden.add("list pcideviceclaims");
        assertThat(release.refusalOf("take-over --all --yes")).contains("may not list pcideviceclaims");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            metadata: {annotations: {objectset.rio.cattle.io/id: x}}       | kept by Fleet
            metadata: {annotations: {argocd.argoproj.io/tracking-id: x}}   | kept by Argo CD
            metadata: {labels: {kustomize.toolkit.fluxcd.io/name: x}}      | kept by Flux
            {spec: {enabled: false}, status: {status: AddonDisabled}}      | --reuse-values --set-json 'ownedNodes="*"'
            """)
    void valuesThatAreKeptElsewhereArePrintedAndThenWaitedFor(String addon, String advice) {
        world.api.edit(Addon.class, NAME, addon);

        Run run = release.vgpu("take-over --all --yes");

        assertThat(run.exitCode()).isOne();
        assertThat(run.output()).contains("\n  ownedNodes: \"*\"\n", advice);
        world.api.edit(Addon.class, NAME, "spec: {valuesContent: 'ownedNodes: \"*\"'}");
        release.upgrade(List.of("*"));
        release.terminal.api.change(release::react);
        assertThat(release.succeed("take-over --all")).endsWith("The add-on has node1.\n");
        assertThat(release.terminal.api.writes).isEmpty();
    }

    @Test
    void anAddonWithoutValuesKeepsThoseOfItsDefaults() {
        String defaults = Base64.getEncoder().encodeToString("logLevel: debug\n".getBytes(UTF_8));
        world.annotate(Addon.class, NAME, "harvesterhci.io/addon-defaults", defaults);
        world.api.edit(Addon.class, NAME, "spec: {valuesContent: ''}");

        release.succeed("take-over --all --yes");

        assertThat(release.values()).isEqualTo("logLevel: debug\nownedNodes: \"*\"\n");
    }

    @Test
    void anEditOfAnotherValueMeanwhileIsKept() {
        release.terminal.api.beforeFirstWrite =
                () -> world.api.edit(Addon.class, NAME, "spec: {valuesContent: 'logLevel: error'}");

        release.succeed("take-over --all --yes");

        assertThat(FakeApiServer.yaml(release.values()))
                .isEqualTo(FakeApiServer.yaml("{logLevel: error, ownedNodes: '*'}"));
    }

    @Test
    void aRunThatFailsOrTimesOutIsFinishedByTheNext() {
        release.terminal.api.failure = write -> 500;
        release.refusalOf("take-over --all --yes");
        release.terminal.api.failure = write -> 0;
        release.helmWorks = false;

        Run run = release.vgpu("take-over --all --yes --timeout 1s");

        assertThat(run.exitCode()).isOne();
        assertThat(run.errors()).contains("timed out", "Helm has yet to give the manager ownedNodes");
        release.helmWorks = true;
        release.terminal.api.change(release::react);
        release.succeed("take-over --all");
        assertThat(release.terminal.api.writes).hasSize(1);
    }

    @Test
    void anAddonThatHelmHasRefusedGetsNoValuesThatItWouldIgnore() {
        world.api.edit(
                Addon.class, NAME, "status: {conditions: [{type: OperationFailed, status: 'True', message: bad}]}");

        assertThat(release.refusalOf("take-over --all --yes")).contains("bad", "switch it off and on");
    }

    @Test
    void aHandBackThatWouldHarmAVmIsRefusedWithItsWayOut() {
        release.succeed("take-over --all --yes");
        world.disable(0).settle();

        assertThat(release.refusalOf("hand-back --all --yes"))
                .contains("would remove " + World.slot(0) + ", in use by VM default/desktop", "undo the disable");
        release.upgrade(List.of());
        world.settle().api.events.clear();
        assertThat(release.vgpu("doctor").output())
                .contains("HandBackBlocked", "would remove " + World.slot(0), "undo the disable");
    }

    private void addNode(String fields) {
        world.api.edit(
                Node.class, "node2", "{%s status: {conditions: [{type: Ready, status: 'True'}]}}".formatted(fields));
    }
}
