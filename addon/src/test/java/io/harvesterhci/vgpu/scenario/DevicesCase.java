package io.harvesterhci.vgpu.scenario;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.app.Run;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.util.Arrays;

/** A node whose agent does passthrough, with the command line pointed at it. */
abstract class DevicesCase extends DiagnosisCase {
    static final String OWN_NAME = "samsung.com/" + Passthrough.NVME;
    static final String TWIN = "node1-000016000";
    static final String VIDEO = "node1-000007000";
    static final String AUDIO = "node1-000007001";

    Passthrough devices;

    final void open(String... models) throws IOException {
        open(Passthrough.world(models));
    }

    final void open(World shown) throws IOException {
        world = shown;
        devices = world.passthrough;
        terminal = new Terminal(world, directory);
    }

    /** A VM whose instance is in this phase, or that has none. */
    static void addVm(World world, String name, String phase, String... resources) {
        String domain = Arrays.stream(resources)
                .map(resource -> "{name: d, deviceName: " + resource + "}")
                .collect(joining(", ", "domain: {devices: {hostDevices: [", "]}}"));
        String vm = "{metadata: {namespace: default}, spec: {runStrategy: %s, template: {spec: {%s}}}}";
        world.api.edit(VirtualMachine.class, name, vm.formatted(phase == null ? "Halted" : "Always", domain));
        if (phase != null) {
            String instance = "{metadata: {namespace: default}, spec: {%s}, status: {phase: %s, nodeName: %s}}";
            world.api.edit(
                    VirtualMachineInstance.class,
                    name,
                    instance.formatted(domain, phase, phase.equals("Running") ? World.NODE : null));
        }
    }

    /** Claims a device, and runs a VM on it. */
    static World runOn(World world, String vm, String device) {
        world.passthrough.claim(device).settle().passthrough.startVm(vm, device);
        addVm(world, vm, "Running", world.passthrough.resourceOf(device));
        return world.settle();
    }

    final void stop(String vm) {
        world.api.remove(VirtualMachineInstance.class, vm);
        devices.stopVm(vm).settle();
    }

    final Run succeed(String words) {
        Run run = terminal.vgpu(words);
        assertThat(run.exitCode()).as(run.output() + run.errors()).isZero();
        return run;
    }

    /** Runs a command that has to fail without a write, and returns its errors. */
    final String refusalOf(String words) {
        int before = terminal.api.writes.size();
        Run run = terminal.vgpu(words);
        assertThat(run.exitCode()).as(run.output() + run.errors()).isOne();
        assertThat(terminal.api.writes).hasSize(before);
        return run.errors();
    }

    final JsonNode listed(String name) {
        return terminal.json("devices --all")
                .path("devices")
                .valueStream()
                .filter(device -> device.path("name").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
