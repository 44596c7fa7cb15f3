package io.harvesterhci.vgpu.core.passthrough.plan;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import java.util.Optional;
import java.util.function.Supplier;

/** Decides what happens next to the number of a NIC's virtual functions. */
public final class NicPlanner {
    private NicPlanner() {}

    /**
     * How a NIC stands.
     *
     * @param taken we have noted that its VFs are ours to keep. Until then a spec of 0 is no wish to remove any
     * @param suspended nothing had acted on this spec when we took the node
     * @param hostUse that of its own link, which some NICs drop while they make VFs
     * @param restoring a VF that it does not have now has been claimed
     * @param givenWhole the NIC itself is passed through, or is to be bound again after a reboot
     */
    public record Nic(
            PciFunction function,
            long wanted,
            boolean taken,
            boolean suspended,
            Optional<HostUse> hostUse,
            boolean restoring,
            boolean givenWhole) {
        int actual() {
            return function.vfs().size();
        }
    }

    /** The kernel changes no number but from or to 0, so another number takes both of the last two. */
    public enum Step {
        /** Make the number that the host has the spec. */
        ADOPT,
        /** Note whether its VFs are ours to keep. */
        NOTE,
        REMOVE_VFS,
        MAKE_VFS
    }

    /** The next step, and what the NIC's object says. */
    public record NicPlan(Optional<Step> step, Finding finding) {}

    /** Asks why the VFs must stay only if they would otherwise go, since finding that out is costly. */
    public static NicPlan plan(Nic nic, Supplier<Optional<Finding>> whyVfsMustStay) {
        if (nic.wanted() == 0 && nic.actual() > 0 && !nic.taken()) {
            return take(Step.ADOPT, Reason.ENABLING.because("The NIC's virtual functions are being adopted."));
        }
        if (nic.wanted() == nic.actual()) {
            Finding finding = nic.actual() == 0
                    ? Reason.DISABLED.because("The NIC has no virtual functions. Set spec.numVFs to make some.")
                    : Reason.READY.because("The NIC has its virtual functions.");
            return new NicPlan(Optional.of(Step.NOTE).filter(any -> nic.taken() != nic.actual() > 0), finding);
        }
        Optional<Finding> obstacle = refusal(nic).or(() -> nic.actual() > 0 ? whyVfsMustStay.get() : Optional.empty());
        if (obstacle.isPresent()) {
            return new NicPlan(Optional.empty(), obstacle.get());
        }
        Finding underWay = nic.wanted() == 0
                ? Reason.DISABLING.because("The NIC's virtual functions are being removed.")
                : Reason.ENABLING.because("The NIC's virtual functions are being made.");
        if (!nic.taken()) {
            return take(Step.NOTE, underWay);
        }
        return take(nic.actual() > 0 ? Step.REMOVE_VFS : Step.MAKE_VFS, underWay);
    }

    private static Optional<Finding> refusal(Nic nic) {
        int most = nic.function().totalVfs();
        if (nic.wanted() < 0 || nic.wanted() > most) {
            return Optional.of(Reason.INVALID_SPEC.because(
                    "spec.numVFs is " + nic.wanted() + ". Set it to a number from 0 to " + most + "."));
        }
        if (nic.suspended()) {
            return Optional.of(
                    Reason.SUSPENDED.because("Nothing had acted on spec.numVFs when the add-on took this NIC,"
                            + " which has " + nic.actual() + ". Set the number anew with kubectl vgpu devices vfs."));
        }
        if (nic.givenWhole() && nic.actual() == 0) {
            return Optional.of(Reason.PASSED_THROUGH.because(
                    "The whole NIC is passed through. Release it, or set spec.numVFs to " + nic.actual() + "."));
        }
        return nic.hostUse()
                .filter(any -> nic.actual() > 0 || !nic.restoring())
                .map(use -> Reason.PROTECTED.because(use.description()
                        + " A change of its virtual functions could break that link. Set spec.numVFs to "
                        + nic.actual() + "."));
    }

    private static NicPlan take(Step step, Finding finding) {
        return new NicPlan(Optional.of(step), finding);
    }
}
