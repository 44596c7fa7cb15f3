package io.harvesterhci.vgpu.manager;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Permits;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Permit;
import io.harvesterhci.vgpu.model.HostInterface;
import io.harvesterhci.vgpu.model.Names;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Which types must be permitted. virt-handler deletes the vGPUs of a type that is not, even under running VMs, so an
 * entry is added on evidence and removed only when every source agrees. A silent node's last report still counts.
 */
final class NeededPermits {
    private NeededPermits() {}

    static Set<Permit> of(Fleet fleet, List<Permit> ours) {
        Map<String, Set<String>> askedByGpu = new HashMap<>();
        for (VGPUDevice slot : fleet.slots().list()) {
            String parent = slot.getMetadata().getLabels().get(Keys.PARENT_LABEL);
            // The remembered type is what comes back after a reboot if the spec cannot be followed.
            String remembered = slot.getMetadata().getAnnotations().get(Keys.DEVICE_TYPE_ANNOTATION);
            Stream.concat(slot.getSpec().wantedType().stream(), Stream.ofNullable(remembered))
                    .forEach(type -> askedByGpu
                            .computeIfAbsent(parent, key -> new HashSet<>())
                            .add(type));
        }
        List<GpuEntry> gpus = reportedGpus(fleet).toList();
        Set<Permit> needed = new TreeSet<>();
        gpus.forEach(gpu -> needed.addAll(evidentOn(gpu, askedByGpu)));

        Set<String> placed = gpus.stream()
                .filter(gpu -> gpu.hostInterface() != null)
                .flatMap(gpu -> Stream.ofNullable(gpu.name()))
                .map(Names::labelValue)
                .collect(toSet());
        Set<String> mentioned = resourcesAsked(askedByGpu, gpu -> true);
        fleet.instances().list().forEach(instance -> mentioned.addAll(DeviceRequests.heldBy(instance)));
        // A type that has moved to another interface leaves its old entry, unless a card that shows none yet asks for
        // it.
        needed.forEach(permit -> mentioned.remove(permit.resourceName()));
        mentioned.addAll(resourcesAsked(askedByGpu, gpu -> !placed.contains(gpu)));
        ours.stream()
                .filter(permit -> mentioned.contains(permit.resourceName()))
                .forEach(needed::add);
        return needed;
    }

    static Stream<GpuEntry> reportedGpus(Fleet fleet) {
        return fleet.reports().list().stream().flatMap(report -> report.reportedGpus().stream());
    }

    /** A type that the card does not offer is a mistake in a spec, and has no place in KubeVirt. */
    private static List<Permit> evidentOn(GpuEntry gpu, Map<String, Set<String>> askedByGpu) {
        Optional<HostInterface> hostInterface = HostInterface.ofCode(gpu.hostInterface());
        String pciId = gpu.pciId();
        if (hostInterface.isEmpty() || pciId == null) {
            return List.of();
        }
        Set<String> asked =
                gpu.name() == null ? Set.of() : askedByGpu.getOrDefault(Names.labelValue(gpu.name()), Set.of());
        return Stream.concat(
                        gpu.vgpus().map(VGPUNode.VgpuEntry::type),
                        gpu.supportedTypes().stream().filter(asked::contains))
                .map(type -> Permits.of(hostInterface.get(), pciId, type))
                .toList();
    }

    private static Set<String> resourcesAsked(Map<String, Set<String>> askedByGpu, Predicate<String> gpus) {
        return askedByGpu.entrySet().stream()
                .filter(asked -> gpus.test(asked.getKey()))
                .flatMap(asked -> asked.getValue().stream().map(Names::resource))
                .collect(toCollection(HashSet::new));
    }
}
