package io.harvesterhci.vgpu.cluster.status;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.api.Geometry;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.cluster.capacity.FramebufferSizes;
import io.harvesterhci.vgpu.cluster.capacity.VgpuState;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ReportedFindings;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.kube.convert.Reports;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One GPU, with its framebuffer divided into its vGPUs.
 *
 * @param name null for a GPU that cannot be shared
 * @param pending the slots that ask for a vGPU and have none
 * @param uncutMib what no vGPU takes, nor under MIG any GPU instance
 * @param instances the GPU instances of a MIG GPU, in the order of their positions
 * @param hasRoom whether the driver offers one more vGPU of any type
 */
public record GpuOverview(
        @Nullable String name,
        String address,
        @Nullable String product,
        boolean enabled,
        @Nullable String mode,
        @Nullable String pool,
        boolean migCapable,
        @Nullable String reason,
        @Nullable String message,
        @Nullable Integer framebufferMib,
        @Nullable Integer uncutMib,
        boolean hasRoom,
        List<Share> vgpus,
        List<Pending> pending,
        List<Instance> instances) {
    private static final String UNKNOWN_HOLDER = "an unknown holder";

    private static final Pattern PROFILE_GIB = Pattern.compile("\\.([0-9]{1,4})gb");

    /** A GPU instance, with the size that its profile is named after. */
    public record Instance(int id, String profile, int sizeMib) {}

    /** One vGPU, and the id of the GPU instance that it is in. */
    public record Share(
            @Nullable String name,
            String type,
            @Nullable Integer sizeMib,
            VgpuState state,
            @Nullable String holder,
            @Nullable Integer instance) {}

    /** A slot, and why its vGPU is not there. */
    public record Pending(String name, String reason) {}

    static GpuOverview of(GpuEntry gpu, Optional<SRIOVGPUDevice> object, Optional<ClusterFinding> stale) {
        List<Instance> instances = instancesOf(gpu);
        List<Share> shares = new ArrayList<>();
        gpu.slots().stream()
                .filter(slot -> slot.vgpu() != null)
                .sorted(comparing(
                        slot -> requireNonNullElse(requireNonNull(slot.vgpu()).placement(), 0)))
                .forEachOrdered(slot -> shares.add(shareOf(gpu, slot, instances, shares)));
        Optional<VGPUNode.ProductEntry> entry = Optional.ofNullable(gpu.card());
        Integer size = entry.map(VGPUNode.ProductEntry::framebufferMib).orElse(null);
        int takenMib = mibIn(null, shares)
                + instances.stream().mapToInt(Instance::sizeMib).sum();
        Optional<ClusterFinding> finding =
                stale.or(() -> ReportedFindings.on(gpu).stream().findFirst());
        return new GpuOverview(
                gpu.name(),
                gpu.address(),
                entry.map(VGPUNode.ProductEntry::product).orElse(gpu.pciId()),
                object.filter(found -> found.getSpec().enabled()).isPresent(),
                gpu.mode(),
                object.flatMap(SRIOVGPUDevice::poolName).orElse(null),
                entry.filter(VGPUNode.ProductEntry::migCapable).isPresent(),
                finding.map(ClusterFinding::reason)
                        .or(() -> Optional.of(Reason.PASSED_THROUGH.code())
                                .filter(any -> KernelDrivers.isPassthrough(gpu.driver())))
                        .or(() -> gpu.ready().map(Condition::getReason))
                        .orElse(gpu.reason()),
                finding.map(ClusterFinding::message).orElse(gpu.problem()),
                size,
                size == null ? null : Math.max(0, size - takenMib),
                stale.isEmpty() && !gpu.creatable().isEmpty(),
                shares,
                gpu.slots().stream().flatMap(slot -> pendingIn(slot).stream()).toList(),
                instances);
    }

    /** Null while it is idle. */
    public static @Nullable String holderOf(VGPUNode.VgpuEntry vgpu) {
        VGPUNode.HolderEntry holder = vgpu.holder();
        if (holder == null) {
            return vgpu.used() ? UNKNOWN_HOLDER : null;
        }
        return Reports.holderOf(holder).toString();
    }

    private static List<Instance> instancesOf(GpuEntry gpu) {
        return Stream.ofNullable(gpu.mig())
                .flatMap(mig -> mig.instances().stream())
                .sorted(comparing(VGPUNode.InstanceEntry::start))
                .map(instance -> {
                    String profile =
                            requireNonNullElse(instance.profile(), "unknown").replaceFirst("^MIG ", "");
                    Matcher size = PROFILE_GIB.matcher(profile);
                    int gib = size.find() ? Integer.parseInt(size.group(1)) : 0;
                    return new Instance(instance.id(), profile, gib * FramebufferSizes.MIB_PER_GIB);
                })
                .toList();
    }

    /** Where the driver does not name a vGPU's instance, it is drawn in the first of its profile that has room. */
    private static Share shareOf(GpuEntry gpu, VGPUNode.SlotEntry slot, List<Instance> instances, List<Share> earlier) {
        VGPUNode.VgpuEntry vgpu = requireNonNull(slot.vgpu());
        Integer size = FramebufferSizes.mibOf(vgpu.type(), Stream.of(gpu));
        Predicate<Instance> holdsIt = vgpu.instance() == null
                ? instance -> backs(gpu, instance, vgpu.type())
                        && mibIn(instance.id(), earlier) + requireNonNullElse(size, 0) <= instance.sizeMib()
                : instance -> Objects.equals(vgpu.instance(), instance.id());
        Integer instance =
                instances.stream().filter(holdsIt).map(Instance::id).findFirst().orElse(null);
        return new Share(slot.name(), vgpu.type(), size, VgpuState.of(vgpu), holderOf(vgpu), instance);
    }

    private static boolean backs(GpuEntry gpu, Instance instance, String type) {
        Geometry geometry = gpu.geometry();
        return geometry != null
                && geometry.profiles().stream()
                        .filter(profile -> profile.name().equals("MIG " + instance.profile()))
                        .anyMatch(profile -> geometry.types().stream()
                                .anyMatch(known -> known.name().equals(type)
                                        && Objects.equals(known.migProfileId(), profile.id())));
    }

    /** Of the vGPUs in a GPU instance, or for null in none. */
    private static int mibIn(@Nullable Integer instance, List<Share> shares) {
        return shares.stream()
                .filter(share -> Objects.equals(share.instance(), instance))
                .mapToInt(share -> requireNonNullElse(share.sizeMib(), 0))
                .sum();
    }

    private static Optional<Pending> pendingIn(VGPUNode.SlotEntry slot) {
        String name = slot.name();
        return name == null || slot.vgpu() != null
                ? Optional.empty()
                : ClusterFinding.of(name, slot, Audience.COMMAND_LINE)
                        .map(finding -> new Pending(name, finding.reason()));
    }
}
