package io.harvesterhci.vgpu.agent;

import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.VGPUNode.Counts;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.api.VGPUNode.HolderEntry;
import io.harvesterhci.vgpu.api.VGPUNode.NumaEntry;
import io.harvesterhci.vgpu.api.VGPUNode.SlotEntry;
import io.harvesterhci.vgpu.api.VGPUNode.TypeEntry;
import io.harvesterhci.vgpu.api.VGPUNode.VgpuEntry;
import io.harvesterhci.vgpu.kube.StatusPublisher;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Slot;
import io.harvesterhci.vgpu.model.Usage;
import io.harvesterhci.vgpu.model.Vgpu;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns observations into the parts of a VGPUNode's status. */
final class Entries {
    private Entries() {}

    static GpuEntry of(Gpu gpu, @Nullable String name, Collection<SlotEntry> slots, List<Condition> conditions) {
        return new GpuEntry(
                gpu.address().toString(),
                name,
                gpu.pciId(),
                gpu.numaNode(),
                gpu.driver(),
                gpu.hostInterface() == null ? null : gpu.hostInterface().code(),
                gpu.supportedTypeNames(),
                List.copyOf(slots),
                conditions);
    }

    /** The slots that the host has, as yet without their objects. One that has a problem says so. */
    static SortedMap<PciAddress, SlotEntry> slotsOf(Gpu gpu, Usage usage, Optional<GpuEntry> before, Instant now) {
        SortedMap<PciAddress, SlotEntry> entries = new TreeMap<>();
        for (Slot slot : gpu.slots()) {
            VgpuEntry vgpu = slot.vgpu() == null ? null : of(slot.vgpu(), gpu.isHealthy(slot), usage);
            String address = slot.address().toString();
            Optional<SlotEntry> last = before.stream()
                    .flatMap(entry -> entry.slots().stream())
                    .filter(entry -> entry.address().equals(address))
                    .findFirst();
            entries.put(
                    slot.address(),
                    new SlotEntry(address, null, vgpu, conditionsFor(Optional.ofNullable(slot.problem()), last, now)));
        }
        return entries;
    }

    /** For a card or a slot that has no object to take them from. */
    static List<Condition> conditionsFor(
            Optional<Finding> problem, Optional<? extends HasConditions> before, Instant now) {
        return problem
                .map(found -> StatusPublisher.condition(found, before.flatMap(HasConditions::ready), now))
                .stream()
                .toList();
    }

    static Counts count(List<GpuEntry> gpus) {
        return count(vgpus(gpus));
    }

    static List<TypeEntry> types(List<GpuEntry> gpus) {
        return vgpus(gpus)
                .map(VgpuEntry::type)
                .distinct()
                .sorted()
                .map(type -> type(gpus, type))
                .toList();
    }

    private static TypeEntry type(List<GpuEntry> gpus, String type) {
        Map<Integer, List<GpuEntry>> byNumaNode = new TreeMap<>();
        gpus.stream()
                .filter(gpu -> gpu.numaNode() != null)
                .forEach(gpu -> byNumaNode
                        .computeIfAbsent(gpu.numaNode(), node -> new ArrayList<>())
                        .add(gpu));
        List<NumaEntry> numaNodes = byNumaNode.entrySet().stream()
                .map(node -> new NumaEntry(node.getKey(), count(node.getValue(), type)))
                .filter(node -> node.vgpus().total() > 0)
                .toList();
        return new TypeEntry(type, Names.resource(type), count(gpus, type), numaNodes);
    }

    private static Counts count(List<GpuEntry> gpus, String type) {
        return count(vgpus(gpus).filter(vgpu -> vgpu.type().equals(type)));
    }

    private static Counts count(Stream<VgpuEntry> vgpus) {
        List<VgpuEntry> all = vgpus.toList();
        return new Counts(all.size(), (int) all.stream().filter(VgpuEntry::used).count(), (int)
                all.stream().filter(vgpu -> vgpu.healthy() && !vgpu.used()).count());
    }

    private static Stream<VgpuEntry> vgpus(List<GpuEntry> gpus) {
        return gpus.stream().flatMap(GpuEntry::vgpus);
    }

    private static VgpuEntry of(Vgpu vgpu, boolean healthy, Usage usage) {
        return new VgpuEntry(
                vgpu.typeName(),
                vgpu.deviceId(),
                vgpu.identity().resourceName(),
                healthy,
                usage.isTaken(vgpu),
                usage.holderOf(vgpu)
                        .map(holder -> new HolderEntry(holder.namespace(), holder.pod(), holder.vm()))
                        .orElse(null));
    }
}
