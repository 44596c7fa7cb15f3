package io.harvesterhci.vgpu.model;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rules for one slot. Up: permit, create, advertise. Down: see it idle, withdraw, see it idle again, remove. */
final class SlotPlanner {
    private final Gpu gpu;
    private final CardIntent card;
    private final Surroundings surroundings;

    SlotPlanner(Gpu gpu, CardIntent card, Surroundings surroundings) {
        this.gpu = gpu;
        this.card = card;
        this.surroundings = surroundings;
    }

    Decision decide(PciAddress address, SlotIntent intent) {
        Decision decision = intent.invalid() == null ? follow(address, intent) : Decision.stay(intent.invalid());
        boolean followed = intent.invalid() == null && !decision.finding().is(Reason.UNKNOWN_TYPE);
        return followed
                ? decision
                : new Decision(decision.finding(), restore(address, intent).orElse(null), false);
    }

    /** Brings back the vGPU that a slot had before its spec went wrong. */
    private Optional<Step> restore(PciAddress address, SlotIntent intent) {
        Optional<Slot> slot =
                gpu.slot(address).filter(found -> card.enabled() && card.invalid() == null && gpu.isHealthy(found));
        return intent.toRestore(slot)
                .filter(lost -> permitWait(lost.typeName()).isEmpty())
                .flatMap(lost -> slot.flatMap(found -> found.creatable(lost.typeName())))
                .map(type -> new Step.Create(address, type, intent.deviceId(), true));
    }

    private Decision follow(PciAddress address, SlotIntent intent) {
        Slot slot = gpu.slot(address).orElse(null);
        Vgpu vgpu = slot == null ? null : slot.vgpu();
        String wanted = card.enabled() ? intent.typeName() : null;
        if (vgpu == null && wanted == null && (slot == null || slot.problem() == null)) {
            return Decision.stay(off(intent));
        }
        Optional<Finding> cardProblem = Optional.ofNullable(card.invalid()).or(gpu::outage);
        if (slot == null || cardProblem.isPresent()) {
            return Decision.stay(waitingFor(cardProblem.or(gpu::problem)));
        }
        if (vgpu == null) {
            return fill(slot, wanted, intent);
        }
        return card.rejects(slot) ? clear(slot, vgpu, wanted) : Decision.stay(judge(slot, vgpu));
    }

    private Decision fill(Slot slot, @Nullable String wanted, SlotIntent intent) {
        if (slot.problem() != null || wanted == null) {
            return Decision.stay(requireNonNullElse(slot.problem(), off(intent)));
        }
        Optional<Finding> obstacle = unknownType(slot, wanted).or(() -> permitWait(wanted));
        if (obstacle.isPresent()) {
            return Decision.stay(obstacle.get());
        }
        return slot.creatable(wanted)
                .map(type -> Decision.take(
                        new Step.Create(
                                slot.address(),
                                type,
                                intent.deviceId(),
                                intent.toRestore(Optional.of(slot)).isPresent()),
                        Reason.ENABLING.because("Creating " + wanted + ".")))
                .orElseGet(() -> Decision.stay(noRoom(slot, wanted)));
    }

    /** A working vGPU is not given up for a type that is misspelt or not permitted. */
    private Decision clear(Slot slot, Vgpu vgpu, @Nullable String replacement) {
        Optional<String> next = Optional.ofNullable(replacement);
        Optional<Finding> obstacle = next.flatMap(type -> unknownType(slot, type))
                .or(() -> surroundings
                        .usage()
                        .holdOn(vgpu)
                        .map(hold -> Reason.IN_USE.because(
                                vgpu.typeName() + " is " + hold + ". It stays as it is until it is idle.")))
                .or(() -> next.flatMap(this::permitWait));
        if (obstacle.isPresent()) {
            return Decision.stay(obstacle.get());
        }
        boolean drained = surroundings.drained().contains(vgpu.deviceId());
        return new Decision(
                Reason.DISABLING.because("Withdrawing " + vgpu.typeName() + " from the kubelet and removing it."),
                drained ? new Step.Remove(slot.address(), vgpu.deviceId()) : null,
                true);
    }

    private Finding judge(Slot slot, Vgpu vgpu) {
        String resource = vgpu.identity().resourceName();
        return Optional.ofNullable(slot.problem())
                .or(() -> Optional.ofNullable(surroundings.unpermitted().get(vgpu.typeName())))
                .or(() -> Optional.ofNullable(surroundings.unregistered().get(resource))
                        .map(cause -> Reason.NOT_REGISTERED.because(
                                "The kubelet does not have " + resource + ": " + cause + ". Check that it runs.")))
                .orElse(Reason.READY.because("VMs can ask for " + resource + "."));
    }

    private Optional<Finding> permitWait(String typeName) {
        if (surroundings.justPermitted().contains(typeName)) {
            return Optional.of(Reason.WAITING_FOR_PERMIT.because(
                    typeName + " is permitted in KubeVirt. Giving virt-handler a moment to learn that."));
        }
        return Optional.ofNullable(surroundings.unpermitted().get(typeName));
    }

    private static Optional<Finding> unknownType(Slot slot, String typeName) {
        if (slot.supports(typeName)) {
            return Optional.empty();
        }
        return Optional.of(Reason.UNKNOWN_TYPE.because("The card has no type \"" + typeName
                + "\". Set spec.vGPUTypeName to one of: " + names(slot.supported()) + "."));
    }

    private static Finding noRoom(Slot slot, String typeName) {
        String choice = slot.creatable().isEmpty()
                ? "The card is full; disable one of its vGPUs."
                : "Disable those, or choose one of: " + names(slot.creatable()) + ".";
        return Reason.NO_ROOM.because(typeName + " does not fit beside the card's other vGPUs. " + choice);
    }

    private static Finding off(SlotIntent intent) {
        return intent.typeName() == null
                ? Reason.DISABLED.because("Set spec.vGPUTypeName and spec.enabled to create a vGPU here.")
                : Reason.GPU_DISABLED.because("Its SRIOVGPUDevice is disabled.");
    }

    private Finding waitingFor(Optional<Finding> cardProblem) {
        if (card.invalid() == null
                && cardProblem.filter(problem -> problem.is(Reason.VFS_OFF)).isPresent()) {
            return Reason.GPU_NOT_READY.because("Waiting for the virtual functions of " + gpu.address() + ".");
        }
        return cardProblem
                .map(problem ->
                        Reason.GPU_NOT_READY.because("Waiting for GPU " + gpu.address() + ". " + problem.message()))
                .orElse(Reason.VFS_MISSING.because("The card has no such virtual function. Delete this object."));
    }

    private static String names(List<VgpuType> types) {
        return types.stream().map(VgpuType::name).collect(joining(", "));
    }
}
