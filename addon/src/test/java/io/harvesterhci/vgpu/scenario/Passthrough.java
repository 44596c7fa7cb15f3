package io.harvesterhci.vgpu.scenario;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.agent.context.AgentSettings;
import io.harvesterhci.vgpu.api.external.LonghornNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.passthrough.PassthroughHost;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.harvesterhci.vgpu.lab.simulator.HostPrograms;
import io.harvesterhci.vgpu.lab.simulator.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A {@link World}'s PCI, USB and NIC passthrough, as an administrator and the VMs use it. */
final class Passthrough {
    static final String PASS = "node-passthrough";
    static final String NVME_ADDRESS = "0000:06:00.0";
    static final String NVME = "node1-000006000";
    static final String NIC_ADDRESS = "0000:05:00.0";
    static final String NIC = "node1-enp5s0";
    static final String USB_KEY = "node1-064f-2af9-001002";

    private final World world;
    private final Map<String, List<Runnable>> openDevices = new HashMap<>();

    /** The files of the USB devices that have been given to QEMU. */
    final List<String> givenToQemu = new ArrayList<>();

    /** Its kind is called Node too, so the API server cannot have it. A restart of the agent brings a new one. */
    Store<LonghornNode> longhorn = Store.of(List.of());

    Passthrough(World world) {
        this.world = world;
    }

    /** A settled world whose agent has had passthrough on from its first start. */
    static World world(String... models) {
        return new World(models).passthrough.switchOn().settle();
    }

    /** The name of a function's PCIDevice. */
    static String nameOf(String address) {
        return World.NODE + "-" + address.replaceAll("[:.]", "");
    }

    World switchOn() {
        AgentSettings.Features before = world.features;
        world.features = new AgentSettings.Features(before.resources(), before.topology(), before.reclaim(), true);
        world.restartAgent();
        return world;
    }

    PassthroughHost host() {
        Shell shell = (command, limit) -> {
            world.files.beforeWrite.run();
            Reply reply = new HostPrograms(world.host).run(command);
            return new CommandResult(reply.exitCode(), reply.output());
        };
        return PassthroughHost.of(world.files, world.files, shell, device -> givenToQemu.add(device.devicePath()));
    }

    HostDevices simulator() {
        return new HostDevices(world.host);
    }

    /** Claims a PCIDevice or a USBDevice as Harvester's page does, past any webhook. */
    World claim(String name) {
        JsonNode device = device(name);
        String spec = isUsb(name)
                ? ""
                : ", nodeName: node1, address: '%s'"
                        .formatted(device.at("/status/address").asText());
        world.api.edit(claimKind(name), name, """
                metadata:
                  ownerReferences: [{apiVersion: devices.harvesterhci.io/v1beta1, kind: %s, name: %s, uid: %s}]
                spec: {userName: admin%s}
                """.formatted(
                device.path("kind").asText(), name, device.at("/metadata/uid").asText(), spec));
        return world;
    }

    World release(String name) {
        world.api.requestDeletion(claimKind(name), name);
        return world;
    }

    World setVfs(String nic, int count) {
        world.api.edit(SRIOVNetworkDevice.class, nic, "spec: {numVFs: " + count + "}");
        return world;
    }

    JsonNode device(String name) {
        return world.api.json(isUsb(name) ? USBDevice.class : PCIDevice.class, name);
    }

    JsonNode claimOf(String name) {
        return world.api.json(claimKind(name), name);
    }

    String resourceOf(String name) {
        return device(name).at("/status/resourceName").asText();
    }

    /** A device's entry in the report, or a missing node. */
    JsonNode entry(String name) {
        return world.report()
                .path("devices")
                .valueStream()
                .filter(entry -> entry.path("name").asText().equals(name))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    /** "Reason: message" of a claim or a NIC, by the report. */
    String state(String name) {
        return World.describe(entry(name).at("/conditions/0"));
    }

    /** The ids that the kubelet could give to a VM. */
    List<String> healthy(String resource) {
        return Stream.ofNullable(world.kubelet.resources.get(resource))
                .flatMap(served -> served.devices().stream())
                .filter(device -> device.healthy())
                .map(device -> device.id())
                .toList();
    }

    /** Starts a VM that has these devices open, and returns what its launcher is told. */
    Map<String, String> startVm(String vm, String... names) {
        Map<String, String> variables = new TreeMap<>();
        for (String name : names) {
            String resource = resourceOf(name);
            String id = isUsb(name) ? name : device(name).at("/status/address").asText();
            assertThat(healthy(resource)).contains(id);
            try {
                Map<String, String> given = world.kubelet
                        .resources
                        .get(resource)
                        .allocator()
                        .allocate(List.of(id))
                        .environment();
                variables.putAll(given);
                openDevices
                        .computeIfAbsent(vm, any -> new ArrayList<>())
                        .add(world.host.open(given.values().iterator().next(), vm));
            } catch (AllocationException | Errno e) {
                throw new AssertionError(e);
            }
            world.kubelet.assignments.add(new Assignment("default", "launcher-" + vm, resource, id));
        }
        world.api.edit(Pod.class, "launcher-" + vm, """
                metadata: {namespace: default, ownerReferences: [{kind: VirtualMachineInstance, name: %s}]}
                spec: {containers: [{name: compute, resources: {limits: {%s}}}]}
                """.formatted(
                vm, Arrays.stream(names).map(name -> resourceOf(name) + ": '1'").collect(joining(", "))));
        return variables;
    }

    /** Starts a VM that also has its objects, and lets the world settle. */
    World runVm(String vm, String runStrategy, String name) {
        startVm(vm, name);
        world.harvester.addVmWith(
                vm, runStrategy, "hostDevices: [{name: %s, deviceName: %s}]".formatted(name, resourceOf(name)));
        return world.settle();
    }

    /** Takes its pod and the kubelet's record away, and leaves its process. */
    World forceDelete(String vm) {
        world.stopVm(vm);
        return world;
    }

    World stopVm(String vm) {
        Optional.ofNullable(openDevices.remove(vm)).ifPresent(open -> open.forEach(Runnable::run));
        return forceDelete(vm);
    }

    /** Stops the VMs that were started here first. */
    World reboot() {
        List.copyOf(openDevices.keySet()).forEach(this::stopVm);
        return world.reboot();
    }

    private static boolean isUsb(String name) {
        return name.matches(".*-[0-9a-f]{4}-[0-9a-f]{4}-[0-9]{6}");
    }

    private static Class<?> claimKind(String name) {
        return isUsb(name) ? USBDeviceClaim.class : PCIDeviceClaim.class;
    }
}
