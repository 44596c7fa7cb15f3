package io.harvesterhci.vgpu.core.pool.layout;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.usage.VgpuAvailability;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One GPU's plan while it is being made. It never removes or recalls a vGPU that a regular VM holds. */
public final class GpuDraft {
    /** The first to go: what has been idle longest, what is not made yet, what does not work, and the last slots. */
    private static final Comparator<PoolSlot> DISPENSABLE = comparing(
                    (PoolSlot slot) -> requireNonNull(slot.mark()).idleness())
            .thenComparing(PoolSlot::isFilled)
            .thenComparing(PoolSlot::usable)
            .thenComparing(slot -> slot.madeFor().isEmpty())
            .thenComparing(PoolSlot::name, Comparator.reverseOrder());

    /** A vGPU to make, for the layout or for a request, and whether some VM counts on it. */
    public record Addition(ServedType type, @Nullable String madeFor, boolean promised) {}

    /** What may be made on a GPU for a VM. */
    public enum Access {
        NONE,
        /** Only what its layout still lacks. */
        LAYOUT,
        ON_DEMAND
    }

    public final PoolGpu gpu;
    public final @Nullable Pool pool;
    public final ResolvedPoolLayout layout;

    private final Set<String> removed = new HashSet<>();
    private final Set<String> promised = new HashSet<>();
    private final Set<String> recalled = new HashSet<>();
    private final List<Addition> added = new ArrayList<>();

    /** Whether a VM that does not share is on its way here. */
    private boolean closing;

    private @Nullable GpuReadiness readiness;
    private Access access = Access.NONE;

    /** A pool adopts nothing on a GPU that cannot follow it, so that deleting a mistaken pool costs no vGPU. */
    public static GpuDraft of(PoolGpu gpu, @Nullable Pool pool) {
        if (pool != null && pool.adopts()) {
            PoolGpu adopted = gpu.withSlots(gpu.slots().stream()
                    .map(slot -> slot.adoptedBy(pool.name()))
                    .toList());
            GpuDraft draft = new GpuDraft(adopted, pool);
            if (new PoolGpuPlanner(draft, adopted, pool).canFollowThePool()) {
                return draft;
            }
        }
        return new GpuDraft(gpu, pool);
    }

    private GpuDraft(PoolGpu gpu, @Nullable Pool pool) {
        this.gpu = gpu;
        this.pool = pool;
        layout = pool == null ? ResolvedPoolLayout.NONE : ResolvedPoolLayout.of(pool, gpu);
    }

    /** With the other's layout and removals, and nothing yet for any VM. */
    private GpuDraft(PoolGpu gpu, GpuDraft other) {
        this.gpu = gpu;
        pool = other.pool;
        layout = other.layout;
        readiness = other.readiness;
        access = other.access;
        removed.addAll(other.removed);
    }

    public GpuDraft copy() {
        GpuDraft copy = new GpuDraft(gpu, this);
        copy.promised.addAll(promised);
        copy.added.addAll(added);
        copy.recalled.addAll(recalled);
        copy.closing = closing;
        return copy;
    }

    /** Comes before any waiting VM is served. */
    public void planLayout() {
        if (pool != null) {
            readiness = new PoolGpuPlanner(this, gpu, pool).plan();
        } else {
            readiness = gpu.whole() ? WholeGpuPlanner.plan(this) : PoolGpuPlanner.release(this);
        }
        access = accessNow();
    }

    public GpuReadiness readiness() {
        return requireNonNull(readiness);
    }

    /** As it was once the layout was planned. */
    public Access access() {
        return access;
    }

    /** The layout comes first, and a GPU that fails to make one vGPU is not asked for more. */
    Access accessNow() {
        if (!readiness().inMode() || kept().anyMatch(PoolSlot::cannotBeMade)) {
            return Access.NONE;
        }
        return missing().isEmpty() ? Access.ON_DEMAND : Access.LAYOUT;
    }

    /** What the fixed layout still lacks, one item for each vGPU. */
    public List<ServedType> missing() {
        return missingOf(layout.fixed());
    }

    List<ServedType> missingOf(Map<ServedType, Integer> counts) {
        List<ServedType> missing = new ArrayList<>();
        counts.forEach((type, count) -> missing.addAll(Collections.nCopies(Math.max(0, count - countOf(type)), type)));
        return missing;
    }

    public List<PoolSlot> removals() {
        return gpu.slots().stream().filter(this::isRemoved).toList();
    }

    /** The reclaimed vGPUs whose VMs have to stop. */
    public List<PoolSlot> recalls() {
        return gpu.slots().stream()
                .filter(slot -> recalled.contains(slot.name()))
                .toList();
    }

    /** The reclaimed vGPUs of pools that could be taken from their VMs. */
    public Stream<PoolSlot> recallable() {
        return gpu.slots().stream().filter(slot -> !recalled.contains(slot.name()) && isRecallable(slot));
    }

    public GpuDraft recalling(Stream<PoolSlot> slots) {
        GpuDraft draft = copy();
        slots.filter(this::isRecallable).map(PoolSlot::name).forEach(draft.recalled::add);
        return draft;
    }

    public boolean takesReclaimedVms() {
        return gpu.site().shareable() && !closing;
    }

    public void close() {
        closing = true;
    }

    public List<Addition> additions() {
        return List.copyOf(added);
    }

    /** The slots that ask for a vGPU, and will go on doing so. */
    public Stream<PoolSlot> kept() {
        return gpu.slots().stream().filter(slot -> slot.asked() != null && !isGoing(slot));
    }

    /** Counts the vGPUs of a type that stay or are added. */
    public int countOf(ServedType type) {
        int count = 0;
        for (PoolSlot slot : gpu.slots()) {
            count += slot.asks(type) && !isGoing(slot) ? 1 : 0;
        }
        for (Addition addition : added) {
            count += addition.type().equals(type) ? 1 : 0;
        }
        return count;
    }

    /** The vGPUs of pools that no VM has or counts on, the most dispensable first. */
    List<PoolSlot> removable() {
        return kept().filter(this::isRemovable).sorted(DISPENSABLE).toList();
    }

    /** The removable vGPUs that the layout does not need. */
    public List<PoolSlot> surplus() {
        Map<ServedType, Integer> excess = new HashMap<>();
        List<PoolSlot> unneeded = new ArrayList<>();
        for (PoolSlot slot : removable()) {
            ServedType type = requireNonNull(slot.asked());
            excess.computeIfAbsent(type, key -> countOf(type) - layout.floorOf(type));
            if (excess.merge(type, -1, Integer::sum) >= 0) {
                unneeded.add(slot);
            }
        }
        return unneeded;
    }

    /** The surplus vGPUs, and then the reclaimed ones that the pool keeps while there is room. */
    List<PoolSlot> yielding() {
        return followedBy(surplus(), PoolSlot::asksReclaimed);
    }

    /** The yielding vGPUs, and then those of the layout, which would have to be made again. */
    public List<PoolSlot> movable() {
        return followedBy(yielding(), slot -> true);
    }

    private List<PoolSlot> followedBy(List<PoolSlot> first, Predicate<PoolSlot> next) {
        Stream<PoolSlot> others = removable().stream().filter(slot -> next.test(slot) && !first.contains(slot));
        return Stream.concat(first.stream(), others).toList();
    }

    /** The GPU as it would be if no VM held or counted on any of its vGPUs. */
    public GpuDraft withoutVms() {
        GpuDraft idle = new GpuDraft(
                gpu.withSlots(gpu.slots().stream().map(PoolSlot::idle).toList()), this);
        added.stream()
                .filter(addition -> addition.madeFor() == null)
                .forEach(addition -> idle.add(addition.type(), null));
        return idle;
    }

    public void remove(Collection<PoolSlot> slots) {
        slots.stream().filter(this::isRemovable).map(PoolSlot::name).forEach(removed::add);
    }

    public void removeSurplusIf(Predicate<PoolSlot> over) {
        remove(surplus().stream().filter(over).toList());
    }

    public void add(ServedType type, @Nullable String madeFor) {
        added.add(new Addition(type, madeFor, madeFor != null));
    }

    /** The vGPUs of a type that a new VM could get, now or once they are made. */
    public Stream<PoolSlot> free(ServedType type) {
        return kept().filter(slot -> slot.asks(type)
                && slot.availability() == VgpuAvailability.FREE
                && !promised.contains(slot.name())
                && (slot.isFilled() || (!slot.hasFault() && gpu.outage().isEmpty())));
    }

    /** The free vGPUs, and those whose VM is stopping or whose GPU is coming up, as after a reboot. */
    public Stream<PoolSlot> freeSoon(ServedType type) {
        Finding outage = gpu.outage().orElse(null);
        boolean comingUp =
                outage != null && (!outage.isFault() || outage.waitsForDriver() || outage.is(Reason.NO_TYPES_OFFERED));
        Stream<PoolSlot> due = kept().filter(slot -> slot.asks(type) && !promised.contains(slot.name()))
                .filter(slot -> slot.isHeld()
                        ? slot.isHeldBy(PoolSlot.Tenure.STOPPING) && slot.usable()
                        : comingUp && slot.isAwaited());
        return Stream.concat(free(type), due);
    }

    public void promise(PoolSlot slot) {
        promised.add(slot.name());
    }

    /** Promises one of the vGPUs that the layout is about to get, if one is left. */
    public boolean promiseAddition(ServedType type) {
        int index = added.indexOf(new Addition(type, null, false));
        if (index >= 0) {
            added.set(index, new Addition(type, null, true));
        }
        return index >= 0;
    }

    public boolean isEmpty() {
        return added.isEmpty()
                && kept().findAny().isEmpty()
                && gpu.slots().stream().noneMatch(PoolSlot::isHeld);
    }

    /** Whether vGPUs are on their way out that nothing holds for long. */
    public boolean isDraining() {
        return gpu.slots().stream()
                .anyMatch(slot -> slot.vgpu() != null && canLeave(slot) && (slot.isLeaving() || isGoing(slot)));
    }

    /** The room once the plan so far has been carried out. */
    public RemainingRoom room() {
        return room(this::isGoing, this::canLeave, added);
    }

    /** The room that there would be without a pool's vGPUs, held or not. */
    RemainingRoom roomBesideHandMade() {
        return room(slot -> !slot.isByHand(), slot -> true, List.of());
    }

    /** The room as it is now, before any vGPU has gone or been added. */
    public RemainingRoom roomNow() {
        return room(slot -> isRemoved(slot) && !slot.isFilled(), slot -> false, List.of());
    }

    /** The GPU without as few of the candidates as will pass the test. The last ones are the first to be kept. */
    public Optional<GpuDraft> clearedUntil(List<PoolSlot> candidates, Predicate<GpuDraft> enough) {
        return MinimalRemoval.needed(candidates, going -> enough.test(without(going)))
                .map(this::without);
    }

    public GpuDraft without(List<PoolSlot> slots) {
        GpuDraft draft = copy();
        draft.remove(slots);
        return draft;
    }

    private RemainingRoom room(Predicate<PoolSlot> disabled, Predicate<PoolSlot> canLeave, List<Addition> more) {
        List<Vgpu> staying = new ArrayList<>();
        List<ServedType> awaited = new ArrayList<>();
        int vacancies = -more.size();
        for (PoolSlot slot : gpu.slots()) {
            boolean asks = slot.asked() != null && !disabled.test(slot);
            boolean stays = slot.vgpu() != null && ((asks && slot.isFilled()) || !canLeave.test(slot));
            if (stays) {
                staying.add(slot.vgpu());
            }
            if (asks && !slot.isFilled()) {
                awaited.add(slot.asked());
            }
            vacancies += !asks && !stays && slot.usable() ? 1 : 0;
        }
        more.forEach(addition -> awaited.add(addition.type()));
        return new RemainingRoom(
                requireNonNull(gpu.hardware()), staying, awaited, Math.max(0, vacancies), pool != null);
    }

    private boolean isRemoved(PoolSlot slot) {
        return removed.contains(slot.name());
    }

    private boolean isGoing(PoolSlot slot) {
        return isRemoved(slot) || recalled.contains(slot.name());
    }

    private boolean canLeave(PoolSlot slot) {
        return !slot.isHeld() || recalled.contains(slot.name());
    }

    private boolean isRecallable(PoolSlot slot) {
        return gpu.site().servesReclaimed()
                && slot.reclaim() != null
                && !slot.isByHand()
                && (slot.isHeldBy(PoolSlot.Tenure.EVICTABLE) || slot.isHeldBy(PoolSlot.Tenure.STOPPING));
    }

    private boolean isRemovable(PoolSlot slot) {
        return slot.mark() != null && !slot.isHeld() && !promised.contains(slot.name()) && !gpu.onlyGrows();
    }
}
