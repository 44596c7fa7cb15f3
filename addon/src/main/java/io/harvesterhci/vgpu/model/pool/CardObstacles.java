package io.harvesterhci.vgpu.model.pool;

import static java.util.Comparator.comparing;

import io.harvesterhci.vgpu.model.DriverReport;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Fit;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.model.Vgpu;
import io.harvesterhci.vgpu.model.VgpuType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Says why cards give no vGPU of a type. A finding's own message may name a VM, so only its code is passed on. */
public final class CardObstacles {
    private CardObstacles() {}

    /** Whether the card has the type, or may have it once it lists any, as after a reboot. */
    public static boolean mayServe(PoolCard card, String type) {
        CardIdentity identity = card.identity();
        return identity.lists(type)
                || (card.settings().enabled() && identity.types().isEmpty() && identity.mayHave(type));
    }

    /** Why enabling a vGPU of the type on these cards, which all may serve it, would not work now. */
    public static Optional<Obstacle> toEnabling(List<PoolCard> cards, String type) {
        List<PoolCard> working =
                cards.stream().filter(card -> card.outage().isEmpty()).toList();
        return working.isEmpty() ? outageAmong(cards) : misfitOfAll(working, type);
    }

    static Optional<Obstacle> outageAmong(List<PoolCard> cards) {
        return cards.stream()
                .flatMap(card -> card.outage().map(outage -> ofOutage(card, outage)).stream())
                .min(comparing(Obstacle::reason));
    }

    /** A vGPU of the type that is asked for and idle, and that no VM could get. */
    static Optional<Obstacle> unusableAmong(List<PoolCard> cards, String type) {
        for (PoolCard card : cards) {
            for (Place place : card.places()) {
                Finding problem = place.problem();
                boolean unusable = !place.usable() || (place.isAwaited() && place.hasFault());
                if (place.asks(type) && !place.isHeld() && unusable && problem != null) {
                    return Optional.of(
                            problem.waitsForDriver()
                                    ? ofOutage(card, problem)
                                    : WaitReason.VGPU_FAULT.as("VGPUDevice " + place.name() + " cannot be used ("
                                            + problem.reason().code() + ")"));
                }
            }
        }
        return Optional.empty();
    }

    /** Present if every card is in the wrong mode for the type, or has the memory and is cut in another size. */
    static Optional<Obstacle> misfitOfAll(List<PoolCard> cards, String type) {
        List<Obstacle> misfits = cards.stream()
                .flatMap(card -> misfit(card, Reclaimed.regular(type)).stream())
                .toList();
        return misfits.size() < cards.size()
                ? Optional.empty()
                : misfits.stream().min(comparing(Obstacle::reason));
    }

    private static Obstacle ofOutage(PoolCard card, Finding outage) {
        if (card.node().outage() != null) {
            return card.node().outage();
        }
        if (outage.waitsForDriver()) {
            return WaitReason.DRIVER_NOT_READY.as("the NVIDIA driver has not loaded yet");
        }
        if (outage.is(Reason.FATAL_XID)) {
            return WaitReason.FATAL_XID.as("GPU " + card.name() + " has failed with a fatal XID");
        }
        String code = " (" + outage.reason().code() + ")";
        return outage.reason().severity() == Reason.Severity.FAULT
                ? WaitReason.GPU_FAULT.as("GPU " + card.name() + " has a fault" + code)
                : WaitReason.GPU_NOT_READY.as("its GPUs are not ready yet" + code);
    }

    private static Optional<Obstacle> misfit(PoolCard card, String typeName) {
        Fit empty = card.hardware();
        if (empty == null) {
            return Optional.empty();
        }
        DriverReport report = empty.card();
        VgpuType type = report.detail(VgpuType.named("", typeName));
        if (type.isMigBacked() != (report.mode() == GpuMode.MIG)) {
            return Optional.of(WaitReason.OTHER_MODE.as(
                    "its GPUs are in " + report.mode().code() + " mode, in which that type does not run"));
        }
        List<Vgpu> vgpus = card.places().stream()
                .flatMap(place -> Stream.ofNullable(place.vgpu()))
                .toList();
        if (report.mode() != GpuMode.EQUAL_SIZE || vgpus.isEmpty()) {
            return Optional.empty();
        }
        int usedMib = card.places().stream().mapToInt(Place::sizeMib).sum();
        int sizeMib = type.sizeMib().orElse(0);
        boolean hasTheMemory = usedMib + sizeMib <= empty.room(typeName) * sizeMib;
        if (!hasTheMemory || new Fit(report, empty.types(), empty.slotCount(), vgpus).room(typeName) > 0) {
            return Optional.empty();
        }
        return Optional.of(WaitReason.OTHER_SIZE.as("its GPUs are cut in another size, into "
                + Text.some(vgpus.stream().map(Vgpu::typeName).distinct().toList())));
    }
}
