package io.harvesterhci.vgpu.cluster.fit;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.core.gpu.naming.TypeNames;
import io.harvesterhci.vgpu.kube.convert.PoolSpecs;
import io.harvesterhci.vgpu.kube.convert.SlotMetadata;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Chooses the slots for "so many vGPUs of this type". Whatever cannot be done in full is refused before any edit. */
public final class SlotPicker {
    private final ClusterCache cluster;
    private final List<SRIOVGPUDevice> gpus;
    private final String type;
    private final Map<String, String> leftOut;

    /**
     * Picks among those of these GPUs whose node is up.
     *
     * @param text the type, read as in a pool: in any case, with or without its brand
     * @param leftOut by node, why the caller has left its GPUs out
     */
    public SlotPicker(ClusterCache cluster, List<SRIOVGPUDevice> gpus, String text, Map<String, String> leftOut)
            throws IOException {
        this.cluster = cluster;
        this.leftOut = leftOut;
        // A pool's GPUs come last, since a vGPU that is made by hand takes room from its layout.
        this.gpus = gpus.stream()
                .filter(gpu -> !cluster.isDown(requireNonNullElse(gpu.getSpec().nodeName(), "")))
                .sorted(comparing((SRIOVGPUDevice gpu) -> gpu.poolName().isPresent())
                        .thenComparing(Metadata::nameOf))
                .toList();
        Set<String> types = new TreeSet<>(cluster.typeCatalogue().types());
        cluster.slots().list().forEach(slot -> slot.getSpec().wantedType().ifPresent(types::add));
        Optional<String> meant = types.contains(text) ? Optional.of(text) : TypeNames.resolve(text, types);
        String advice = types.isEmpty() ? "enable a GPU first" : "see kubectl vgpu types";
        type = meant.orElseThrow(() -> new IOException("no enabled GPU has the type \"" + text + "\"; " + advice));
    }

    public String type() {
        return type;
    }

    /** Fills one GPU before the next, which leaves whole GPUs for other sizes. */
    public List<VGPUDevice> toEnable(int count) throws IOException {
        List<VGPUDevice> slots = gpus.stream()
                .filter(gpu -> adopterOf(gpu).isEmpty())
                .flatMap(gpu -> ReportedGpu.of(cluster, gpu).stream())
                .flatMap(gpu -> gpu.vacantSlotsFor(type))
                .limit(count)
                .toList();
        if (slots.size() < count) {
            throw new IOException("there is room for " + slots.size() + " more of " + type + ", and not for " + count
                    + wayToMoreRoom());
        }
        return slots;
    }

    /** Such a pool would remove the new vGPU as a surplus one. */
    private Optional<String> adopterOf(SRIOVGPUDevice gpu) {
        return gpu.poolName().filter(name -> PoolSpecs.adopts(cluster.pools().pools(), name));
    }

    private String wayToMoreRoom() {
        Optional<String> adopter = gpus.stream()
                .filter(gpu -> ReportedGpu.of(cluster, gpu).stream()
                        .flatMap(each -> each.vacantSlotsFor(type))
                        .findAny()
                        .isPresent())
                .flatMap(gpu -> adopterOf(gpu).stream())
                .findFirst();
        if (adopter.isPresent()) {
            return "; VGPUPool " + adopter.get() + " adopts every vGPU on its GPUs, so ask for more in that pool";
        }

        List<String> causes = leftOut.keySet().stream()
                .filter(node -> cluster.gpusOn(node).stream()
                        .anyMatch(gpu -> gpu.supportedTypes().contains(type)))
                .sorted()
                .map(leftOut::get)
                .toList();
        return causes.isEmpty()
                ? "; enable another GPU, or disable vGPUs of other types"
                : "; nodes with that type were left out. " + String.join(" ", causes);
    }

    /** Idle ones that no pool would put back, the last first. */
    public List<VGPUDevice> toDisable(int count) throws IOException {
        Set<String> held = cluster.reportedGpus()
                .flatMap(gpu -> gpu.slots().stream())
                .filter(slot -> slot.vgpu() != null && slot.vgpu().used())
                .flatMap(slot -> Stream.ofNullable(slot.name()))
                .collect(toSet());
        List<VGPUDevice> all = gpus.stream()
                .distinct()
                .flatMap(gpu -> cluster.slotsOf(Metadata.nameOf(gpu)))
                .filter(slot -> slot.getSpec().wantedType().equals(Optional.of(type)))
                .sorted(comparing(Metadata::nameOf).reversed())
                .toList();
        List<VGPUDevice> idle = all.stream()
                .filter(slot -> !held.contains(Metadata.nameOf(slot)))
                .toList();
        List<VGPUDevice> free = idle.stream()
                .filter(slot -> SlotMetadata.poolOf(slot).isEmpty())
                .toList();
        if (free.size() < count) {
            throw new IOException("only " + free.size() + " of " + type + " can go, and not " + count
                    + ": nodes that are up have "
                    + all.size() + ", of which " + (all.size() - idle.size()) + " are in use and "
                    + (idle.size() - free.size()) + " are idle and belong to pools; stop a VM or edit a pool first");
        }
        return free.subList(0, count);
    }
}
