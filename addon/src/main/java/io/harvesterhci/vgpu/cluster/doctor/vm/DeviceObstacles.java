package io.harvesterhci.vgpu.cluster.doctor.vm;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.DeviceState;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding.Severity;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.core.common.Nearest;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.scheduling.ResourceAmounts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Says what keeps a VM from the passed-through devices that it asks for. */
final class DeviceObstacles {
    /** A slip of the fingers. The names of two models may differ by little more. */
    private static final int MOST_EDITS = 2;

    /** The reason is the VM's. */
    record Obstacle(String reason, String message, String nextStep, Severity severity) {
        static Obstacle fault(String reason, String message, String nextStep) {
            return new Obstacle(reason, message, nextStep, Severity.FAULT);
        }
    }

    private final ClusterSnapshot snapshot;
    private final VmAdvice advice;

    /** Each device under every name that it has, has had or would get. */
    private final Map<String, List<HostDevice>> byResource = new TreeMap<>();

    DeviceObstacles(ClusterDevices devices, VmAdvice advice) {
        snapshot = devices.snapshot();
        this.advice = advice;
        for (HostDevice device : devices.all()) {
            Stream.of(device.deviceName(), device.pooledName(), device.ownName())
                    .flatMap(Optional::stream)
                    .distinct()
                    .forEach(name -> byResource
                            .computeIfAbsent(name, key -> new ArrayList<>())
                            .add(device));
        }
    }

    /** False for what only another plugin serves, and for what is like no device's name. */
    boolean knows(String resource) {
        if (!claimedAs(resource).isEmpty()) {
            return true;
        }
        boolean isServedElsewhere = snapshot.cluster().nodes().list().stream()
                .anyMatch(node -> ResourceAmounts.allocatable(node, resource).signum() > 0);
        return !isServedElsewhere
                && (byResource.containsKey(resource) || nearestTo(resource).isPresent());
    }

    List<HostDevice> claimedAs(String resource) {
        return byResource.getOrDefault(resource, List.of()).stream()
                .filter(device -> device.deviceName().equals(Optional.of(resource)))
                .toList();
    }

    /** Takes resources that it {@link #knows}, one item per device. */
    Optional<Obstacle> before(VmSnapshot vm, List<String> resources) {
        Map<String, Long> counts = resources.stream().collect(groupingBy(name -> name, TreeMap::new, counting()));
        Optional<Obstacle> unclaimed = counts.keySet().stream()
                .filter(resource -> claimedAs(resource).isEmpty())
                .map(resource -> unclaimed(vm, resource))
                .findFirst();
        if (unclaimed.isPresent()) {
            return unclaimed;
        }
        List<HostDevice> claimed = counts.keySet().stream()
                .flatMap(resource -> claimedAs(resource).stream())
                .toList();
        List<String> nodes = nodesWith(counts, claimed);
        if (nodes.isEmpty()) {
            return Optional.of(scattered(vm, counts));
        }
        List<HostDevice> usable =
                claimed.stream().filter(device -> of(device, vm).isEmpty()).toList();
        if (!nodesWith(counts, usable).isEmpty()) {
            return Optional.empty();
        }
        return counts.entrySet().stream()
                .filter(wanted -> !nodesWith(Map.ofEntries(wanted), usable).contains(nodes.get(0)))
                .flatMap(wanted -> claimedAs(wanted.getKey()).stream())
                .filter(device -> device.node().equals(nodes.get(0)))
                .flatMap(device -> of(device, vm).stream())
                .findFirst();
    }

    /** The nodes that have so many of each resource among these devices. */
    private static List<String> nodesWith(Map<String, Long> counts, List<HostDevice> devices) {
        Map<String, List<String>> byNode = devices.stream()
                .collect(groupingBy(
                        HostDevice::node,
                        TreeMap::new,
                        mapping(device -> device.deviceName().orElseThrow(), toList())));
        return byNode.entrySet().stream()
                .filter(node -> counts.entrySet().stream()
                        .allMatch(
                                wanted -> Collections.frequency(node.getValue(), wanted.getKey()) >= wanted.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private Obstacle scattered(VmSnapshot vm, Map<String, Long> counts) {
        List<String> places = new ArrayList<>();
        for (Map.Entry<String, Long> wanted : counts.entrySet()) {
            List<String> nodes = nodesWith(Map.ofEntries(wanted), claimedAs(wanted.getKey()));
            if (nodes.isEmpty()) {
                return Obstacle.fault(
                        "TooFewDevices",
                        "It asks for " + wanted.getValue() + " of " + wanted.getKey() + ", and no node has so many.",
                        "Give each of its devices the deviceName of another claimed device. " + advice.restart(vm));
            }
            places.add(wanted.getKey() + " is on " + Text.some(nodes));
        }
        return Obstacle.fault(
                "DifferentNodes",
                "No one node has all of its devices: " + String.join("; ", places) + ".",
                "Choose devices of one node. " + advice.restart(vm));
    }

    /** No claim has this name. */
    private Obstacle unclaimed(VmSnapshot vm, String resource) {
        List<HostDevice> meant = byResource.getOrDefault(resource, List.of());
        List<String> served = meant.stream()
                .filter(HostDevice::isServed)
                .flatMap(device -> device.deviceName().stream())
                .distinct()
                .toList();
        if (meant.isEmpty() || !served.isEmpty()) {
            String hint = meant.isEmpty()
                    ? "The nearest is \"" + nearestTo(resource).orElseThrow() + "\"."
                    : "That device is served as " + Text.some(served) + ".";
            return Obstacle.fault(
                    "UnknownResource",
                    "No device is served as \"" + resource + "\". " + hint,
                    advice.correctHostDevice(vm));
        }
        HostDevice device = Collections.min(
                meant, comparing((HostDevice each) -> !each.isClaimed()).thenComparing(HostDevice::state));
        if (device.isClaimed() || device.state() == DeviceState.MISSING) {
            return of(device, vm).orElseThrow();
        }
        if (device.state() == DeviceState.PROTECTED) {
            return Obstacle.fault(
                    Reason.PROTECTED.code(),
                    "Device " + device.name() + " cannot be passed through. "
                            + device.protection().orElseThrow(),
                    "Choose another device, or end that use of it and claim it.");
        }
        return Obstacle.fault(
                "NotClaimed",
                "It asks for " + resource + ", and device " + device.name() + " is not claimed.",
                advice.claim(device.name(), device.isOurs() && !device.ownName().equals(Optional.of(resource))));
    }

    /** Empty if the VM can have it now. */
    private Optional<Obstacle> of(HostDevice device, VmSnapshot vm) {
        String subject = "Device " + device.name();
        Optional<ClusterFinding> outage = snapshot.outageOf(device.node());
        if (outage.isPresent()) {
            return outage.map(cause -> because(subject + " is on node " + device.node() + ". ", cause));
        }
        if (device.usedBy().isPresent() && !device.isHeldBy(vm.name())) {
            return Optional.of(Obstacle.fault(
                    "DeviceHeld",
                    subject + " is held by " + device.usedBy().orElseThrow() + ".",
                    "Stop that one, and this VM starts by itself. Or choose another device."));
        }
        if (device.isServed()) {
            return Optional.empty();
        }
        return device.finding()
                .map(cause -> because(subject + " is not ready. ", cause))
                .or(() -> Optional.of(
                        switch (device.state()) {
                            case MISSING ->
                                Obstacle.fault(Reason.DEVICE_MISSING.code(), subject + " is unplugged.", "Plug it in.");
                            case RELEASING ->
                                Obstacle.fault(
                                        "NotClaimed",
                                        subject + " is being released.",
                                        advice.claim(device.name(), false));
                            default ->
                                new Obstacle(
                                        Reason.ENABLING.code(),
                                        subject + " is claimed, and not ready yet.",
                                        "Wait a moment. If this lasts, " + advice.lookFurther(),
                                        Severity.WAITING);
                        }));
    }

    private static Obstacle because(String opening, ClusterFinding cause) {
        return new Obstacle(cause.reason(), opening + cause.message(), cause.nextStep(), cause.severity());
    }

    private Optional<String> nearestTo(String resource) {
        List<String> served = byResource.keySet().stream()
                .filter(name -> !claimedAs(name).isEmpty())
                .toList();
        return Nearest.to(resource, served, MOST_EDITS);
    }
}
