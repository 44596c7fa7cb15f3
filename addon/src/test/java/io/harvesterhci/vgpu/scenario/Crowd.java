package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.deviceplugin.Allocation;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.deviceplugin.Device;
import io.harvesterhci.vgpu.deviceplugin.Resource;
import io.harvesterhci.vgpu.lab.faults.Broken;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.Json;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The VMs of a {@link World}, each taken one step at a time through KubeVirt, the scheduler, the kubelet and its
 * launcher. As in Kubernetes, the scheduler goes by the Node's allocatable, which lags behind the kubelet.
 */
final class Crowd {
    private static final Duration RESTART_DELAY = Duration.ofSeconds(5);

    private enum Phase {
        OFF,
        PENDING,
        CHOSEN,
        BOUND,
        ADMITTED,
        RUNNING,
        STOPPING
    }

    private static final class Vm {
        String name;
        String resource;
        boolean shares;
        Phase phase = Phase.OFF;
        Instant since = Instant.MIN;
        String pod;
        String deviceId;

        /** What its launcher is told to open, and the device file that it needs for that. */
        String address;

        String file;
        Runnable closer = () -> {};

        boolean hasVgpu() {
            return Host.isOfVgpus(resource);
        }

        boolean hasUsb() {
            return resource.startsWith("kubevirt.io/");
        }
    }

    private final World world;
    private final FakeApiServer api;
    private final Dice dice;
    private final Map<String, Vm> vms = new LinkedHashMap<>();
    private int pods;

    int starts;

    /** The pods that have waited for a device file that had vanished. */
    final Set<String> stuckPods = new HashSet<>();

    /** While it is not, a pod is still found unschedulable, and is bound to no node. */
    boolean schedulerIsCurrent = true;

    /** The VMs that were sent to the node and got no device there. */
    int failedAdmissions;

    Crowd(World world, Dice dice) {
        this.world = world;
        this.api = world.api;
        this.dice = dice;
    }

    void start(String name, String resource, boolean shares) {
        Vm vm = new Vm();
        vm.name = name;
        vm.resource = resource;
        vm.shares = shares;
        vms.put(name, vm);
        api.edit(
                VirtualMachine.class,
                name,
                Json.parse("{metadata: {namespace: 'default'}, spec: {runStrategy: 'Always'}}"));
    }

    void stop(String name) {
        end(vms.remove(name));
        api.remove(VirtualMachine.class, name);
    }

    List<String> running() {
        return vms.values().stream()
                .filter(vm -> vm.phase == Phase.RUNNING)
                .map(vm -> vm.name)
                .toList();
    }

    /** Its pod goes at once, and KubeVirt starts it again. */
    void deletePodOf(String name) {
        end(vms.get(name));
    }

    void endAll() {
        vms.values().forEach(this::end);
    }

    /** Whether some VM is between two steps that follow each other quickly. */
    boolean isBusy() {
        return vms.values().stream()
                .anyMatch(vm -> vm.phase != Phase.RUNNING && vm.since.isAfter(now().minusSeconds(3)));
    }

    void advance() {
        Map<String, String> vgpus = world.vgpus();
        for (Vm vm : vms.values()) {
            if (vm.phase != Phase.OFF
                    && vm.phase != Phase.STOPPING
                    && api.json(VirtualMachineInstance.class, vm.name).isMissingNode()) {
                api.edit(Pod.class, vm.pod, Json.parse("{metadata: {deletionTimestamp: '" + now() + "'}}"));
                enter(vm, Phase.STOPPING);
            } else if (vm.phase != Phase.OFF && api.json(Pod.class, vm.pod).isMissingNode()) {
                if (vm.phase != Phase.ADMITTED) {
                    throw new Broken(1, "the pod of " + vm.name + " was deleted while " + vm.phase);
                }
                end(vm);
            } else if (!dice.oneIn(4)) {
                advance(vm, vgpus);
            }
        }
    }

    private void advance(Vm vm, Map<String, String> vgpus) {
        switch (vm.phase) {
            case OFF -> render(vm);
            case PENDING -> schedule(vm);
            case CHOSEN -> {
                api.edit(Pod.class, vm.pod, Json.parse("{spec: {nodeName: 'node1'}}"));
                enter(vm, Phase.BOUND);
            }
            case BOUND -> admit(vm);
            case ADMITTED -> open(vm, vgpus);
            case RUNNING, STOPPING -> {
                // A guest outlives the loss of a USB device.
                boolean over = vm.phase == Phase.RUNNING
                        ? !vm.hasUsb() && !world.host.isOpenIn(vm.address, "default_" + vm.name)
                        : dice.oneIn(4);
                if (over) {
                    end(vm);
                }
            }
        }
    }

    private void render(Vm vm) {
        JsonNode permitted = world.permitList();
        if (vm.since.isAfter(now().minus(RESTART_DELAY))
                || (permitted.isObject()
                        && !permitted.findValuesAsText("resourceName").contains(vm.resource))) {
            return;
        }
        vm.pod = "launcher-" + vm.name + "-" + ++pods;
        String metadata =
                "namespace: 'default', annotations: {'%s': '%s'}".formatted(Keys.SHARE_GPU_ANNOTATION, vm.shares);
        api.edit(VirtualMachineInstance.class, vm.name, Json.parse("""
                {metadata: {%s}, spec: {domain: {devices: {%s: [{name: 'a', deviceName: '%s'}]}}},
                 status: {phase: 'Scheduling'}}
                """.formatted(
                        metadata, vm.hasVgpu() ? "gpus" : "hostDevices", vm.resource)));
        api.edit(Pod.class, vm.pod, Json.parse("""
                {metadata: {%s, creationTimestamp: '%s',
                  ownerReferences: [{kind: 'VirtualMachineInstance', name: '%s', uid: %s}]},
                 spec: {containers: [{name: 'compute', resources: {limits: {'%s': '1'}}}]}}
                """.formatted(
                        metadata,
                        now(),
                        vm.name,
                        api.json(VirtualMachineInstance.class, vm.name).at("/metadata/uid"),
                        vm.resource)));
        enter(vm, Phase.PENDING);
    }

    private void schedule(Vm vm) {
        long placed = vms.values().stream()
                .filter(other -> other.resource.equals(vm.resource) && other.phase.compareTo(Phase.CHOSEN) >= 0)
                .count();

        if (schedulerIsCurrent
                && placed
                        < api.json(Node.class, World.NODE)
                                .at("/status/allocatable")
                                .path(vm.resource)
                                .asInt()) {
            enter(vm, Phase.CHOSEN);
        } else if (!api.json(Pod.class, vm.pod).has("status")) {
            api.edit(Pod.class, vm.pod, Json.parse("""
                    {status: {conditions: [{type: 'PodScheduled', status: 'False', reason: 'Unschedulable',
                      message: '0/1 nodes are available: 1 Insufficient %s.'}]}}
                    """.formatted(vm.resource)));
        }
    }

    private void admit(Vm vm) {
        FakeKubelet kubelet = world.kubelet;
        if (kubelet.down || kubelet.starting) {
            return;
        }
        Resource resource = kubelet.resources.get(vm.resource);
        // The kubelet counts each resource apart.
        List<String> free = Stream.ofNullable(resource)
                .flatMap(found -> found.devices().stream())
                .filter(Device::healthy)
                .map(Device::id)
                .filter(id -> kubelet.assignments.stream()
                        .noneMatch(held -> held.deviceId().equals(id)
                                && held.resourceName().equals(vm.resource)))
                .toList();
        try {
            vm.deviceId = dice.any(free).orElseThrow(() -> new AllocationException("none is free"));
            Allocation allocation = resource.allocator().allocate(List.of(vm.deviceId));
            vm.address = allocation.environment().values().iterator().next();
            vm.file = allocation.deviceNodes().get(allocation.deviceNodes().size() - 1);
            kubelet.assignments.add(new Assignment("default", vm.pod, vm.resource, vm.deviceId));
            api.edit(Pod.class, vm.pod, Json.parse("{status: {startTime: '" + now() + "'}}"));
            enter(vm, Phase.ADMITTED);
        } catch (AllocationException e) {
            failedAdmissions++;
            end(vm);
        }
    }

    /** The kubelet keeps trying the device file that it was given. */
    private boolean isStuck(Vm vm, Map<String, String> vgpus) {
        HostDevices devices = new HostDevices(world.host);
        if (devices.nodes().contains(vm.file)) {
            return false;
        }
        if (stuckPods.add(vm.pod)) {
            // For the journal, which tells whose removal it was.
            if (!vgpus.containsKey(vm.address) && !devices.passedThrough().contains(vm.address)) {
                assertThatThrownBy(() -> world.host.open(vm.address, "default_" + vm.name))
                        .isInstanceOf(Errno.class);
            }
            api.edit(Pod.class, vm.pod, Json.parse("""
                {status: {containerStatuses: [{name: 'compute',
                  state: {waiting: {reason: 'CreateContainerError', message: 'lstat %s: no such file'}}}]}}
                """.formatted(vm.file)));
        }
        return true;
    }

    private void open(Vm vm, Map<String, String> vgpus) {
        if (isStuck(vm, vgpus)) {
            return;
        }
        api.edit(Pod.class, vm.pod, Json.parse("{status: {containerStatuses: null}}"));
        try {
            vm.closer = world.host.open(vm.address, "default_" + vm.name);
        } catch (Errno e) {
            end(vm);
            return;
        }
        if (vm.hasVgpu() && !vm.resource.startsWith(Host.resourceOf(vgpus.get(vm.deviceId)))) {
            throw new Broken(1, vm.name + " was given " + vm.resource + ", and found " + vgpus.get(vm.deviceId));
        }
        api.edit(VirtualMachineInstance.class, vm.name, Json.parse("{status: {phase: 'Running', nodeName: 'node1'}}"));
        enter(vm, Phase.RUNNING);
        starts++;
    }

    private void end(Vm vm) {
        if (vm.phase != Phase.OFF) {
            vm.closer.run();
            world.kubelet.assignments.removeIf(held -> held.pod().equals(vm.pod));
            api.remove(Pod.class, vm.pod);
            api.remove(VirtualMachineInstance.class, vm.name);
            enter(vm, Phase.OFF);
        }
    }

    private void enter(Vm vm, Phase phase) {
        vm.phase = phase;
        vm.since = now();
    }

    private Instant now() {
        return world.harvester.clock.instant();
    }
}
