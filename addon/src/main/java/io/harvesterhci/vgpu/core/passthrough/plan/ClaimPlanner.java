package io.harvesterhci.vgpu.core.passthrough.plan;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.Hold;
import java.util.Optional;

/** Decides what happens next to one claimed device. It never has a device unbound that anything may hold. */
public final class ClaimPlanner {
    private static final Finding PREPARING = Reason.ENABLING.because("The device is being prepared for VMs.");
    private static final Finding RELEASING = Reason.DISABLING.because("The device is being given back to the host.");

    private final ClaimState claim;
    private final ClaimUsage usage;
    private final Optional<Finding> unpermitted;

    private ClaimPlanner(ClaimState claim, ClaimUsage usage, Optional<Finding> unpermitted) {
        this.claim = claim;
        this.usage = usage;
        this.unpermitted = unpermitted;
    }

    /** Takes why KubeVirt would not accept the device under its present name. */
    public static ClaimPlan plan(ClaimState claim, ClaimUsage usage, Optional<Finding> unpermitted) {
        ClaimPlanner planner = new ClaimPlanner(claim, usage, unpermitted);
        return claim.wanted() ? planner.serve() : planner.release();
    }

    private ClaimPlan serve() {
        if (claim.absence().isPresent()) {
            return waitFor(claim.absence().get());
        }
        if (claim.refusal().isPresent() && !(claim.taken() && claim.bound())) {
            ClaimState.Refusal refusal = claim.refusal().get();
            return refusal.lasting() && !claim.served()
                    ? take(ClaimPlan.Step.SUSPEND, refusal.finding())
                    : waitFor(refusal.finding());
        }
        if (!claim.noted()) {
            return take(ClaimPlan.Step.NOTE, PREPARING);
        }
        if (claim.nextResourceName().isPresent()) {
            String change = "It becomes " + claim.nextResourceName().get();
            return claim.bound()
                    ? onceIdle(ClaimPlan.Step.RENAME, PREPARING, change)
                    : take(ClaimPlan.Step.RENAME, PREPARING);
        }
        if (unpermitted.isPresent()) {
            return waitFor(unpermitted.get());
        }
        if (!claim.bound()) {
            return whyNotBind().map(this::waitFor).orElseGet(() -> take(ClaimPlan.Step.BIND, PREPARING));
        }
        return waitFor(whyUnusable().orElseGet(this::ready));
    }

    /** What is missing can always be released: nothing is done to the host for it. */
    private ClaimPlan release() {
        Optional<Finding> absence = claim.absence();
        if (claim.taken() && absence.isPresent() && absence.get().is(Reason.UNREADABLE)) {
            return waitFor(absence.get());
        }
        if (!claim.taken() || absence.isPresent()) {
            return take(ClaimPlan.Step.FORGET, RELEASING);
        }
        // No driver of the host may have a function while a VM has another of its IOMMU group.
        return claim.bound() || usage.groupHolder().isPresent()
                ? onceIdle(ClaimPlan.Step.RELEASE, RELEASING, "It goes back to the host")
                : take(ClaimPlan.Step.RELEASE, RELEASING);
    }

    /** It is seen to be idle, withdrawn, and seen to be idle again. */
    private ClaimPlan onceIdle(ClaimPlan.Step step, Finding underWay, String change) {
        Optional<Hold> hold = usage.hold();
        if (hold.isPresent()) {
            return waitFor(hold.get()
                    .reason()
                    .because("The device is " + hold.get().description() + ". " + change + " once it is idle."));
        }
        if (offer() == ClaimPlan.Offer.NONE) {
            return take(step, underWay);
        }
        return new ClaimPlan(Optional.of(step).filter(any -> usage.drained()), offer(), true, underWay);
    }

    /** A pod that has it under our own name is one from before a reboot, and wants it back. */
    private Optional<Finding> whyNotBind() {
        return usage.find(Hold.Kind.UNKNOWN)
                .map(hold -> Reason.HOLDER_UNKNOWN.because(
                        "The device is " + hold.description() + ", and stays with the host until that is known."))
                .or(this::heldUnderAnotherName);
    }

    private Optional<Finding> whyUnusable() {
        return claim.defect()
                .or(this::heldUnderAnotherName)
                .or(() -> usage.find(Hold.Kind.OPEN)
                        .filter(any -> usage.groupHolder().isEmpty())
                        .map(hold -> Reason.STILL_OPEN.because("The device is " + hold.description()
                                + ", which no pod accounts for. No VM gets it until that has ended.")));
    }

    private Optional<Finding> heldUnderAnotherName() {
        return usage.holderUnderAnotherName(claim.resourceName())
                .map(holder -> Reason.IN_USE.because("The device is held by " + holder + " as " + holder.resourceName()
                        + ", and is left alone until that has stopped."));
    }

    private Finding ready() {
        return Reason.READY.because("VMs can ask for the device as " + claim.resourceName() + ".");
    }

    private ClaimPlan take(ClaimPlan.Step step, Finding finding) {
        return new ClaimPlan(Optional.of(step), offer(), false, finding);
    }

    private ClaimPlan waitFor(Finding finding) {
        return new ClaimPlan(Optional.empty(), offer(), false, finding);
    }

    /** One that has been served stays in the list while it is away, because the kubelet knows it by its id. */
    private ClaimPlan.Offer offer() {
        boolean prepared =
                claim.wanted() && claim.bound() && claim.nextResourceName().isEmpty();
        boolean servedByVirtHandler = unpermitted.stream().anyMatch(finding -> finding.is(Reason.PERMIT_CONFLICT));
        if (!claim.taken() || !(claim.served() || prepared) || servedByVirtHandler) {
            return ClaimPlan.Offer.NONE;
        }
        boolean groupIsAnothers = usage.groupHolder().isPresent()
                && usage.holder().isEmpty()
                && usage.find(Hold.Kind.AWAITED).isEmpty();
        return claim.bound() && whyUnusable().isEmpty() && !groupIsAnothers
                ? ClaimPlan.Offer.HEALTHY
                : ClaimPlan.Offer.UNHEALTHY;
    }
}
