package io.harvesterhci.vgpu.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules for one slot. Up: permit, create, advertise. Down: see it idle, withdraw, see it idle again, remove. */
final class SlotPlanner {
    static final Finding OFF = Reason.DISABLED.because("Set spec.vGPUTypeName and spec.enabled to create a vGPU here.");

    private final Situation situation;
    private final Gpu gpu;
    private final CardIntent card;
    private final Surroundings surroundings;
    private final Decision cardDecision;
    private final Decision layoutDecision;

    /** Whether every vGPU goes now, for a change of mode. While any is held, all of them stay in service. */
    private final boolean recutting;

    SlotPlanner(Situation situation, Surroundings surroundings, Decision cardDecision, Decision layoutDecision) {
        this.situation = situation;
        this.gpu = situation.gpu();
        this.card = situation.intent();
        this.surroundings = surroundings;
        this.cardDecision = cardDecision;
        this.layoutDecision = layoutDecision;
        this.recutting = cardDecision.finding().is(Reason.CHANGING_MODE) && situation.needsRecutting();
    }

    Decision decide(SlotAddress address, SlotIntent intent) {
        Decision decision = intent.invalid() == null ? follow(address, intent) : Decision.stay(intent.invalid());
        boolean followed = intent.invalid() == null && !decision.finding().is(Reason.UNKNOWN_TYPE);
        return followed
                ? decision
                : new Decision(decision.finding(), restore(address, intent).orElse(null), false);
    }

    /** Brings back the vGPU that a slot had before its spec went wrong. */
    private Optional<Step> restore(SlotAddress address, SlotIntent intent) {
        Optional<Slot> slot = gpu.slot(address)
                .filter(found -> card.enabled()
                        && card.invalid() == null
                        && gpu.isHealthy(found)
                        && intent.outOfService() == null);
        return intent.toRestore(slot)
                .filter(lost -> permitWait(Reclaimed.nameIf(intent.loan().noted(), lost.typeName()))
                        .or(() -> cardWait(lost.typeName()))
                        .isEmpty())
                .flatMap(lost -> slot.flatMap(found -> found.creatable(lost.typeName())))
                .map(type -> new Step.Create(address, type, intent.uuid(), true));
    }

    private Decision follow(SlotAddress address, SlotIntent intent) {
        Slot slot = gpu.slot(address).orElse(null);
        Vgpu vgpu = slot == null ? null : slot.vgpu();
        String wanted = card.enabled() ? intent.typeName() : null;
        if (vgpu == null && wanted == null && (slot == null || slot.problem() == null)) {
            return Decision.stay(off(intent));
        }
        Optional<Finding> cardProblem = Optional.ofNullable(card.invalid())
                .or(slot != null && card.rejects(slot) ? gpu::deadlock : gpu::outage);
        if (slot == null || cardProblem.isPresent()) {
            return Decision.stay(waitingFor(cardProblem.or(() -> Diagnosis.withVfs(gpu, situation.driver()))));
        }
        return vgpu == null ? fill(slot, wanted, intent) : keepOrClear(slot, vgpu, wanted, intent);
    }

    private Decision fill(Slot slot, @Nullable String wanted, SlotIntent intent) {
        if (wanted == null) {
            return Decision.stay(requireNonNullElse(slot.problem(), off(intent)));
        }
        Optional<Finding> obstacle = Optional.ofNullable(intent.outOfService())
                .or(() -> slot.isOpaque() ? Optional.empty() : cardWait(wanted))
                .or(() -> Optional.ofNullable(slot.problem()))
                .or(() -> unknownType(slot, wanted))
                .or(() -> promisedAway(slot, wanted, intent))
                .or(() -> permitWait(Reclaimed.nameIf(intent.loan().asked(), wanted)))
                .or(() -> Optional.of(Reason.ENABLING.because("Creating " + wanted + "."))
                        .filter(wait -> intent.loan().isChanging()));
        if (obstacle.isPresent()) {
            return Decision.stay(obstacle.get());
        }
        boolean restores = intent.toRestore(Optional.of(slot)).isPresent();
        return slot.creatable(wanted)
                .map(type -> Decision.take(
                        new Step.Create(slot.address(), type, intent.uuid(), restores),
                        Reason.ENABLING.because("Creating " + wanted + ".")))
                .orElseGet(() -> Decision.stay(NoRoom.explain(situation, slot, wanted)));
    }

    /** Every vGPU of a slot has the same id, so a pod that has lost its own must not find another type there. */
    private Optional<Finding> promisedAway(Slot slot, String wanted, SlotIntent intent) {
        String deviceId =
                gpu.hasUuids() ? intent.uuid() : slot.address().function().toString();
        return surroundings
                .usage()
                .expectingOtherThan(wanted, deviceId)
                .map(holder -> Reason.IN_USE.because("Its last vGPU is gone, but " + holder + " still has it as "
                        + holder.resourceName() + ". Stop or restart that to make way for " + wanted + "."));
    }

    private Decision keepOrClear(Slot slot, Vgpu vgpu, @Nullable String wanted, SlotIntent intent) {
        if (card.rejects(slot)) {
            return clear(slot, vgpu, wanted, intent.loan());
        }
        if (recutting) {
            return withdraw(
                    slot,
                    vgpu,
                    Reason.CHANGING_MODE.because("Making " + vgpu.typeName() + " again, in the card's new mode."));
        }
        return Decision.stay(requireNonNullElse(intent.outOfService(), judge(slot, vgpu)));
    }

    /** A working vGPU is not given up for a type that is misspelt or not permitted. */
    private Decision clear(Slot slot, Vgpu vgpu, @Nullable String replacement, Loan loan) {
        Optional<String> next = Optional.ofNullable(replacement);
        return next.flatMap(type -> unknownType(slot, type))
                .or(() -> surroundings
                        .usage()
                        .holdOn(vgpu)
                        .map(hold -> Reason.IN_USE.because(
                                vgpu.typeName() + " is " + hold + ". It stays as it is until it is idle.")))
                .or(() -> next.flatMap(type -> permitWait(Reclaimed.nameIf(loan.asked(), type))))
                .map(Decision::stay)
                .orElseGet(() -> withdraw(
                        slot,
                        vgpu,
                        Reason.DISABLING.because(
                                "Withdrawing " + vgpu.typeName() + " from the kubelet and removing it.")));
    }

    private Decision withdraw(Slot slot, Vgpu vgpu, Finding meanwhile) {
        boolean drained = surroundings.drained().contains(vgpu.deviceId());
        return new Decision(
                meanwhile, drained ? new Step.Remove(slot.address(), vgpu.type(), vgpu.deviceId()) : null, true);
    }

    private Finding judge(Slot slot, Vgpu vgpu) {
        String name = surroundings.sharing().nameOf(slot.address(), vgpu);
        String resource = surroundings.resourceOf(name);
        return Optional.ofNullable(slot.problem())
                .or(() -> Optional.ofNullable(surroundings.unpermitted().get(name)))
                .or(() -> Optional.ofNullable(surroundings.unregistered().get(resource))
                        .map(cause -> Reason.NOT_REGISTERED.because(
                                "The kubelet does not have " + resource + ": " + cause + ". Check that it runs.")))
                .or(() -> surroundings.usage().stillOpen(vgpu))
                .or(() -> surroundings.sharing().closureOf(slot.address()))
                .orElse(Reason.READY.because("VMs can ask for " + resource + "."));
    }

    /** A vGPU that is made too early pins the card in the wrong mode, or lands in an instance that is about to go. */
    private Optional<Finding> cardWait(String typeName) {
        boolean modeUnknown = situation.driver().report() == null && gpu.isEmpty() && situation.needsSpecialMode();
        if (modeUnknown
                || cardDecision.step() != null
                || cardDecision.finding().is(Reason.CHANGING_MODE)
                || cardDecision.finding().is(Reason.NO_IOMMU)) {
            return Optional.of(
                    Reason.GPU_NOT_READY.because("Waiting for GPU " + gpu.address() + "; see its SRIOVGPUDevice."));
        }
        if (layoutDecision.step() instanceof Step.ChangeLayout change && !isUntouchedBy(change, typeName)) {
            return Optional.of(Reason.GPU_NOT_READY.because(
                    "Waiting for the GPU instances of " + gpu.address() + "; see its MigConfiguration."));
        }
        return Optional.empty();
    }

    private boolean isUntouchedBy(Step.ChangeLayout change, String typeName) {
        DriverReport report = requireNonNull(situation.driver().report());
        return gpu.offers(typeName)
                && change.destroy().stream().noneMatch(instance -> report.suits(instance, typeName));
    }

    /** In mixed-size mode the order of creation matters, so types that were asked for together are made together. */
    private Optional<Finding> permitWait(String typeName) {
        Set<String> fresh = surroundings.justPermitted();
        return Optional.ofNullable(surroundings.unpermitted().get(typeName))
                .or(() -> Optional.of(Reason.WAITING_FOR_PERMIT.because(
                                typeName + " is permitted in KubeVirt. Giving virt-handler a moment to learn that."))
                        .filter(wait ->
                                situation.isIn(GpuMode.MIXED_SIZE) ? !fresh.isEmpty() : fresh.contains(typeName)));
    }

    private Optional<Finding> unknownType(Slot slot, String typeName) {
        if (slot.supports(typeName)) {
            return Optional.empty();
        }
        Finding unknown = Reason.UNKNOWN_TYPE.because("The card has no type \"" + typeName + "\""
                + situation
                        .driver()
                        .known()
                        .filter(report -> report.has(DriverReport.Ability.MIG))
                        .map(report -> " in " + report.mode().code() + " mode")
                        .orElse("")
                + ". Set spec.vGPUTypeName to one of: " + NoRoom.names(slot.supported()) + ".");
        boolean partial = gpu.hostInterface() == HostInterface.VENDOR_VFIO
                && situation.driver().failure() != null;
        return Optional.of(
                partial
                        ? unknown.and("That list may be short, since nvidia-smi failed; see the SRIOVGPUDevice.")
                        : unknown);
    }

    private static Finding off(SlotIntent intent) {
        return intent.typeName() == null
                ? requireNonNullElse(intent.outOfService(), OFF)
                : Reason.GPU_DISABLED.because("Its SRIOVGPUDevice is disabled.");
    }

    private Finding waitingFor(Optional<Finding> cardProblem) {
        if (card.invalid() == null
                && cardProblem.filter(problem -> problem.is(Reason.VFS_OFF)).isPresent()) {
            return Reason.GPU_NOT_READY.because(
                    "Waiting for the slots of GPU " + gpu.address() + "; see its SRIOVGPUDevice.");
        }
        return cardProblem
                .map(problem ->
                        Reason.GPU_NOT_READY.because("Waiting for GPU " + gpu.address() + ". " + problem.message()))
                .orElse(Reason.VFS_MISSING.because("The card has no such slot. Delete this object."));
    }
}
