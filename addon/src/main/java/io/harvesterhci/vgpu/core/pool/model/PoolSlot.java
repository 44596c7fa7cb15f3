package io.harvesterhci.vgpu.core.pool.model;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.type.Tier;
import io.harvesterhci.vgpu.core.gpu.usage.VgpuAvailability;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A slot as pools see it.
 *
 * @param name that of its VGPUDevice
 * @param asked the type in its spec; null while that is disabled
 * @param mark null unless a pool enabled or adopted it, and nobody has edited it since
 * @param hold null unless a vGPU exists here and is taken
 * @param usable whether a VM could get a vGPU here: it is healthy and in service
 * @param offered the types that the driver would make here now
 * @param reclaim null unless its vGPU is a reclaimed one
 * @param finding why its agent does not call it ready
 */
public record PoolSlot(
        String name,
        @Nullable ServedType asked,
        @Nullable Mark mark,
        @Nullable Vgpu vgpu,
        @Nullable Hold hold,
        boolean usable,
        Set<String> offered,
        @Nullable Finding finding,
        @Nullable Reclaim reclaim) {

    /**
     * What a pool has noted on a slot of its own.
     *
     * @param madeFor the key of the {@link VmRequest}, for a vGPU that was made on demand
     * @param joining the pool is adopting the vGPU, and has yet to note that
     */
    public record Mark(String pool, @Nullable String madeFor, Idleness idleness, boolean joining) {}

    /** For how long an on-demand vGPU has been idle and not needed. */
    public enum Idleness {
        LONG_ENOUGH,
        /** Long enough that its VM is not merely restarting. */
        A_WHILE,
        NOT_LONG,
        NOT_YET
    }

    /**
     * The state of a reclaimed vGPU.
     *
     * @param closed its agent lets no new VM have it
     * @param recalled we have asked for that, because a regular VM needs its room
     */
    public record Reclaim(boolean closed, boolean recalled) {}

    /** How a holder stands to the others on its GPU. */
    public enum Tenure {
        /** It stays, and has nothing against reclaimed VMs, or is not known. */
        FIRM,
        /** It stays, and does not share. */
        REFUSING,
        /** A reclaimed VM, which can be stopped. */
        EVICTABLE,
        STOPPING
    }

    /** A vGPU is taken, by a holder that may be unknown. */
    public record Hold(@Nullable Holder holder, Tenure tenure) {
        @Override
        public String toString() {
            return holder == null ? "an unknown holder" : holder.toString();
        }
    }

    public boolean isHeld() {
        return hold != null;
    }

    public Optional<Holder> holder() {
        return Optional.ofNullable(hold).map(Hold::holder);
    }

    /** Whether it has the vGPU that its spec asks for. */
    public boolean isFilled() {
        return asked != null && asked.equals(served());
    }

    /** The type that its vGPU is served as, if it has one. */
    public @Nullable ServedType served() {
        return vgpu == null ? null : new ServedType(vgpu.typeName(), Tier.reclaimedIf(reclaim != null));
    }

    /** That of its vGPU, or of the one that is yet to be made. A recall closes it before its agent has reported so. */
    public VgpuAvailability availability() {
        return VgpuAvailability.of(isHeld(), usable, isClosed() || isRecalled());
    }

    /** Whether the vGPU that its spec asks for exists, and a new VM could have it. */
    public boolean hasFreeVgpu() {
        return isFilled() && availability() == VgpuAvailability.FREE;
    }

    public boolean isClosed() {
        return reclaim != null && reclaim.closed();
    }

    public boolean isHeldBy(Tenure tenure) {
        return hold != null && hold.tenure() == tenure;
    }

    public boolean isRecalled() {
        return reclaim != null && reclaim.recalled();
    }

    public int sizeMib() {
        return vgpu == null ? 0 : vgpu.type().sizeMib().orElse(0);
    }

    public boolean asksReclaimed() {
        return asked != null && asked.isReclaimed();
    }

    /** As it would be long after its VM has stopped. */
    public PoolSlot idle() {
        Mark old = mark == null ? null : new Mark(mark.pool(), mark.madeFor(), Idleness.LONG_ENOUGH, mark.joining());
        return new PoolSlot(name, asked, old, vgpu, null, usable, offered, finding, reclaim);
    }

    /** As it is once the pool has adopted what was enabled by hand. */
    public PoolSlot adoptedBy(String pool) {
        Mark adopted = isByHand() ? new Mark(pool, null, Idleness.NOT_YET, true) : mark;
        return new PoolSlot(name, asked, adopted, vgpu, hold, usable, offered, finding, reclaim);
    }

    public boolean isJoining() {
        return mark != null && mark.joining();
    }

    public boolean asks(ServedType type) {
        return type.equals(asked);
    }

    public boolean isAwaited() {
        return asked != null && !isFilled();
    }

    public boolean isLeaving() {
        return vgpu != null && !isFilled();
    }

    public boolean isByHand() {
        return asked != null && mark == null;
    }

    public boolean hasFault() {
        return finding != null && finding.isFault();
    }

    /** Whether a pool has asked for a vGPU here, and its agent has failed at that. */
    public boolean cannotBeMade() {
        return mark != null && isAwaited() && hasFault();
    }

    public static String namesOf(List<PoolSlot> slots) {
        return Text.some(slots.stream().map(PoolSlot::name).toList());
    }

    public Optional<String> madeFor() {
        return Optional.ofNullable(mark).map(Mark::madeFor);
    }
}
