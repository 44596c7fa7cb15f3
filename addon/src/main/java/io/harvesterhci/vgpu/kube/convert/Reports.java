package io.harvesterhci.vgpu.kube.convert;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.type.Tier;
import io.harvesterhci.vgpu.core.gpu.usage.VgpuAvailability;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a node's report. */
public final class Reports {
    /** How long a deleted Node's objects stay: long enough for a repair that waits for parts. */
    public static final Duration KEPT_FOR = Duration.ofDays(7);

    private Reports() {}

    /** None for no holder, and for a plain pod. */
    public static @Nullable ObjectName vmOf(VGPUNode.@Nullable HolderEntry holder) {
        if (holder == null || holder.virtualMachine() == null) {
            return null;
        }
        return new ObjectName(holder.namespace(), holder.virtualMachine());
    }

    public static Optional<VGPUNode.VgpuEntry> vgpuIn(VGPUNode.GpuEntry gpu, String slotName) {
        return gpu.slots().stream()
                .filter(slot -> slotName.equals(slot.name()))
                .findFirst()
                .map(VGPUNode.SlotEntry::vgpu);
    }

    /** When a node's objects go, if the manager has noted that its Node is deleted. */
    public static Optional<Instant> keptUntil(VGPUNode report) {
        return Metadata.time(report, Keys.NODE_ABSENT_SINCE_ANNOTATION).map(since -> since.plus(KEPT_FOR));
    }

    public static ServedType typeOf(VGPUNode.VgpuEntry vgpu) {
        return new ServedType(vgpu.type(), Tier.reclaimedIf(vgpu.reclaimed()));
    }

    public static VgpuAvailability availabilityOf(VGPUNode.VgpuEntry vgpu) {
        return VgpuAvailability.of(vgpu.used(), vgpu.healthy(), vgpu.closed());
    }

    /** Whether any of these GPUs is not passed through whole, and so needs the NVIDIA driver on its node. */
    public static boolean needDriver(List<VGPUNode.GpuEntry> gpus) {
        return gpus.stream().anyMatch(gpu -> !KernelDrivers.isPassthrough(gpu.driver()));
    }

    /** Whether its agent keeps any device passed through, or any NIC's virtual functions. */
    public static boolean hasPassthrough(VGPUNode report) {
        return report.reportedDevices().stream()
                .anyMatch(device -> device.ready().isPresent());
    }

    /** Whether its {@code Ready} condition has this reason. */
    public static boolean says(HasConditions entry, Reason reason) {
        return reason.code().equals(entry.ready().map(Condition::getReason).orElse(null));
    }

    public static Holder holderOf(VGPUNode.HolderEntry holder) {
        return new Holder(holder.namespace(), holder.pod(), holder.virtualMachine());
    }

    public static VGPUNode.HolderEntry entryOf(Holder holder) {
        return new VGPUNode.HolderEntry(holder.namespace(), holder.pod(), holder.vm());
    }

    /** The id that the kubelet gives the node's present boot. */
    public static Optional<String> bootOf(Node node) {
        return Optional.ofNullable(node.getStatus())
                .map(status -> status.getNodeInfo())
                .map(info -> info.getBootID())
                .filter(id -> !id.isEmpty());
    }
}
