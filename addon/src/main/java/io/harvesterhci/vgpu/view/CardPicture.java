package io.harvesterhci.vgpu.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.kube.Reports;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One card, with its framebuffer cut into its vGPUs.
 *
 * @param name null for a card that cannot be shared
 * @param pending the slots that ask for a vGPU and have none
 * @param hasRoom whether the driver offers one more vGPU of any type
 */
public record CardPicture(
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
        List<Pending> pending) {
    private static final String UNKNOWN_HOLDER = "an unknown user";

    /** One vGPU. */
    public record Share(
            @Nullable String name,
            String type,
            @Nullable Integer sizeMib,
            VgpuState state,
            @Nullable String holder) {}

    /** A slot, and why its vGPU is not there. */
    public record Pending(String name, String reason) {}

    static CardPicture of(GpuEntry gpu, Optional<SRIOVGPUDevice> object, Optional<Problem> stale) {
        List<Share> shares = gpu.slots().stream()
                .filter(slot -> slot.vgpu() != null)
                .sorted(comparing(
                        slot -> requireNonNullElse(requireNonNull(slot.vgpu()).placement(), 0)))
                .map(slot -> shareOf(gpu, slot.name(), requireNonNull(slot.vgpu())))
                .toList();
        Optional<VGPUNode.CardEntry> card = Optional.ofNullable(gpu.card());
        Integer size = card.map(VGPUNode.CardEntry::framebufferMib).orElse(null);
        int cut = shares.stream()
                .mapToInt(share -> requireNonNullElse(share.sizeMib(), 0))
                .sum();
        Optional<Problem> problem = stale.or(() -> Problems.on(gpu).stream().findFirst());
        return new CardPicture(
                gpu.name(),
                gpu.address(),
                card.map(VGPUNode.CardEntry::product).orElse(gpu.pciId()),
                object.filter(found -> found.getSpec().enabled()).isPresent(),
                gpu.mode(),
                object.flatMap(SRIOVGPUDevice::poolName).orElse(null),
                card.filter(VGPUNode.CardEntry::migCapable).isPresent(),
                problem.map(Problem::reason)
                        .or(() -> gpu.ready().map(Condition::getReason))
                        .orElse(gpu.reason()),
                problem.map(Problem::message).orElse(gpu.problem()),
                size,
                size == null ? null : Math.max(0, size - cut),
                stale.isEmpty() && !gpu.creatable().isEmpty(),
                shares,
                gpu.slots().stream().flatMap(slot -> pendingIn(slot).stream()).toList());
    }

    /** Null while it is idle. */
    static @Nullable String holderOf(VGPUNode.VgpuEntry vgpu) {
        VGPUNode.HolderEntry holder = vgpu.holder();
        if (holder == null) {
            return vgpu.used() ? UNKNOWN_HOLDER : null;
        }
        return Reports.holderOf(holder).toString();
    }

    private static Share shareOf(GpuEntry gpu, @Nullable String slot, VGPUNode.VgpuEntry vgpu) {
        return new Share(
                slot, vgpu.type(), Sizes.mibOf(vgpu.type(), Stream.of(gpu)), VgpuState.of(vgpu), holderOf(vgpu));
    }

    private static Optional<Pending> pendingIn(VGPUNode.SlotEntry slot) {
        String name = slot.name();
        return name == null || slot.vgpu() != null
                ? Optional.empty()
                : Problem.of(name, slot).map(problem -> new Pending(name, problem.reason()));
    }
}
