package io.harvesterhci.vgpu.scenario;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.app.Run;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The add-on as an Addon beside pcidevices, with what Harvester, Helm and Kubernetes do after a write. */
final class AddonRelease implements AutoCloseable {
    static final String NAME = "harvester-vgpu";
    static final String PCI_DEVICES = "harvester-pcidevices-controller";
    private static final String PCI_DEVICES_LABEL = "labels: {app.kubernetes.io/name: " + PCI_DEVICES + "}";

    final Terminal terminal;

    /** Whether Helm acts on the Addon. */
    boolean helmWorks = true;

    private final World world;
    private List<String> inForce = List.of();

    AddonRelease(World world, Path directory) throws IOException {
        this.world = world;
        terminal = new Terminal(world, directory);
        world.api.edit(Addon.class, NAME, """
                metadata: {namespace: harvester-system, labels: {addon.harvesterhci.io/experimental: 'true'}}
                spec: {chart: harvester-vgpu, enabled: true, valuesContent: "logLevel: warn # until the audit\\n"}
                status: {status: AddonDeploySuccessful}""");
        world.api.edit(Lease.class, "harvester-vgpu-manager", "metadata: {namespace: harvester-system}");
        terminal.api.afterWrite = this::react;
    }

    AddonRelease besidePciDevices(String tag) {
        world.harvester.installPciDevices(tag, "");
        world.api.edit(DaemonSet.class, PCI_DEVICES, "metadata: {%s}".formatted(PCI_DEVICES_LABEL));
        react();
        return this;
    }

    Run vgpu(String words) {
        return terminal.vgpu(words);
    }

    /** Runs a command that has to succeed, and returns its output. */
    String succeed(String words) {
        Run run = vgpu(words);
        assertThat(run.exitCode()).as(run.output() + run.errors()).isZero();
        return run.output();
    }

    /** Runs a command that has to fail without a write, and returns its errors. */
    String refusalOf(String words) {
        int before = terminal.api.writes.size();
        Run run = vgpu(words);
        assertThat(run.exitCode()).as(run.output() + run.errors()).isOne();
        assertThat(terminal.api.writes).hasSize(before);
        return run.errors();
    }

    String values() {
        return world.api.json(Addon.class, NAME).at("/spec/valuesContent").asText();
    }

    String role() {
        return world.report().path("role").asText();
    }

    boolean hasPciDevicesPod() {
        return world.api.json(Pod.class, PCI_DEVICES).isObject();
    }

    void react() {
        JsonNode addon = world.api.json(Addon.class, NAME);
        if (helmWorks && addon.at("/spec/enabled").asBoolean()) {
            JsonNode value = FakeApiServer.yaml(values()).path("ownedNodes");
            upgrade((value.isArray() ? value.valueStream() : Stream.of(value))
                    .map(JsonNode::asText)
                    .filter(text -> !text.isEmpty())
                    .toList());
        } else if (helmWorks && addon.at("/status/status").asText().equals("AddonDeploySuccessful")) {
            uninstall();
            world.api.edit(Addon.class, NAME, "status: {status: AddonDisabled}");
        }
        world.settle();
        schedulePciDevices();
        world.settle();
    }

    /** As helm upgrade. */
    void upgrade(List<String> ownedNodes) {
        if (!ownedNodes.equals(inForce)) {
            inForce = ownedNodes;
            terminal.setManagerFlags(ownedNodes.stream()
                    .map(text -> "'--owned-nodes=" + text + "'")
                    .collect(joining(", ")));
            world.harvester.own(ownedNodes.toArray(String[]::new));
        }
    }

    /** As helm uninstall. */
    void uninstall() {
        world.managerUp = false;
        world.agentUp = false;
        world.harvester.removeAgentPod();
        terminal.api.chart.remove(DaemonSet.class, "agent");
        terminal.api.chart.remove(Deployment.class, "manager");
        terminal.api.chart.remove(Pod.class, "manager");
    }

    @Override
    public void close() {
        terminal.close();
    }

    private void schedulePciDevices() {
        JsonNode daemonSet = world.api.json(DaemonSet.class, PCI_DEVICES);
        boolean isKeptOff = daemonSet.findValuesAsText("key").contains(Keys.OWNED_LABEL)
                && world.api.json(Node.class, World.NODE).at("/metadata/labels").has(Keys.OWNED_LABEL);
        world.harvester.setPciDevicesPod(daemonSet.isObject() && !isKeptOff);
        if (hasPciDevicesPod()) {
            world.api.edit(
                    Pod.class,
                    PCI_DEVICES,
                    "{metadata: {%s}, spec: {nodeName: node1}, status: {conditions: [{type: Ready, status: 'True'}]}}"
                            .formatted(PCI_DEVICES_LABEL));
        }
    }
}
