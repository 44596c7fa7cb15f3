package io.harvesterhci.vgpu.agent;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.host.DriverCommands;
import io.harvesterhci.vgpu.host.DriverTurn;
import io.harvesterhci.vgpu.host.HostException;
import io.harvesterhci.vgpu.host.NvidiaSmi;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.CardIntent;
import io.harvesterhci.vgpu.model.DriverReport;
import io.harvesterhci.vgpu.model.DriverView;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.HostInterface;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Situation;
import io.harvesterhci.vgpu.model.Slot;
import io.harvesterhci.vgpu.model.VgpuType;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what {@code nvidia-smi} last said of one card, and knows when to ask again. Each question is an exec that waits
 * for the node's turn, so it is asked only when the answer may have changed.
 */
final class DriverWatch {
    /** No file or event shows a mode that was changed by hand. */
    private static final Duration DRIFT_CHECK = Duration.ofMinutes(1);

    private static final Duration RETRY = Duration.ofSeconds(10);
    private static final Duration SHORTLY = Duration.ofSeconds(2);

    /** Whatever changes this has rebound the driver, which forgets mixed-size mode and the GPU instances. */
    private record Binding(
            @Nullable String driver,
            @Nullable Integer vfCount,
            @Nullable HostInterface hostInterface) {}

    /** Each new attempt takes the card's idle vGPUs away for a moment. */
    private static final Duration REST_AFTER_REFUSAL = Duration.ofMinutes(10);

    /** A command that was cut off, as by an API outage, says nothing about the card. */
    private static final Duration REST_AFTER_SILENCE = Duration.ofMinutes(1);

    private record Refusal(Finding finding, Optional<GpuMode> asked, Instant until) {
        boolean holds(CardIntent intent, Instant now) {
            return asked.equals(intent.mode().asked()) && !until.isBefore(now);
        }
    }

    private final DriverCommands commands;
    private final InstantSource clock;
    private final Figures figures;
    private final List<String> drifts = new ArrayList<>();
    private DriverView view = DriverView.UNASKED;
    private @Nullable Binding binding;
    private Instant boundAt = Instant.MAX;
    private @Nullable Refusal refusal;
    private Instant askedAt = Instant.MIN;
    private @Nullable Pass askedIn;
    private Set<VgpuType> offeredThen = Set.of();

    DriverWatch(DriverCommands commands, InstantSource clock, Figures figures) {
        this.figures = figures;
        this.commands = commands;
        this.clock = clock;
    }

    DriverView view() {
        return new DriverView(view.report(), view.failure(), refusal == null ? null : refusal.finding());
    }

    /** Notes that the driver would not switch mixed-size mode, so that the card gets its vGPUs back as it was. */
    void refused(Finding finding, CardIntent intent, boolean answered) {
        refusal = new Refusal(
                finding,
                intent.mode().asked(),
                clock.instant().plus(answered ? REST_AFTER_REFUSAL : REST_AFTER_SILENCE));
    }

    /** Drops an answer that this look at sysfs has outdated. */
    void notice(Gpu gpu, CardIntent intent) {
        Binding now = new Binding(gpu.driver(), gpu.vfCount(), gpu.hostInterface());
        boolean rebound = !now.equals(binding);
        if (rebound) {
            binding = now;
            boundAt = clock.instant();
        }
        if (rebound || (!intent.enabled() && gpu.isEmpty())) {
            view = DriverView.UNASKED;
        }
        if (refusal != null && (rebound || !refusal.holds(intent, clock.instant()))) {
            refusal = null;
        }
    }

    /** Drops all answers, for a card that someone else may now change at any time. */
    void forget() {
        view = DriverView.UNASKED;
        binding = null;
    }

    /** Whether the card has had the same driver, or none, for this long. */
    boolean isSteadyFor(Duration time) {
        return !boundAt.isAfter(clock.instant().minus(time));
    }

    /** Whether the card's next step waits for an answer. */
    private boolean isAwaited(Situation situation) {
        Gpu gpu = situation.gpu();
        return gpu.slots().stream().anyMatch(Slot::isUnnamed)
                || situation.awaitedMode().isPresent()
                || (view.report() == null
                        && (situation.needsSpecialMode() || gpu.slots().isEmpty()));
    }

    /** Asks if that is due, and says whether it did. A question that nothing waits for gives way to other cards. */
    boolean refresh(Pass pass, CardView card, Runnable beforeWaiting) throws InterruptedException {
        Situation situation = card.situation();
        if (!isWorthAsking(situation) || !isDue(pass, card)) {
            return false;
        }
        boolean urgent = view.equals(DriverView.UNASKED) || isAwaited(situation) || isAboutToFixTheMode(card);
        if (urgent && situation.gpu().slots().isEmpty()) {
            beforeWaiting.run();
        }
        try (DriverTurn turn =
                (urgent ? commands.turnFor(situation.gpu()) : commands.turnWithin(Duration.ZERO)).orElse(null)) {
            if (turn == null) {
                pass.retrySoon();
                return false;
            }
            recheck(turn, situation.gpu());
        } catch (HostException e) {
            fail(e);
        }
        askedIn = pass;
        return true;
    }

    /** Asks about a card that we have not changed since the last answer. */
    void recheck(DriverTurn turn, Gpu gpu) throws HostException, InterruptedException {
        Optional<DriverReport> before = view.known();
        ask(turn, gpu, before);
        before.map(DriverWatch::describe)
                .flatMap(then -> view.known()
                        .map(DriverWatch::describe)
                        .filter(now -> !now.equals(then))
                        .map(now -> "Something else has changed the card from " + then + " to " + now + "."))
                .ifPresent(drifts::add);
    }

    /** Asks about a card that we have just tried to change, within the same turn. */
    void readBack(DriverTurn turn, Gpu gpu) throws InterruptedException {
        Optional<DriverReport> before = view.known();
        view = DriverView.UNASKED;
        try {
            ask(turn, gpu, before);
        } catch (HostException e) {
            fail(e);
        }
    }

    /** The changes by others that have been seen since the last call, in words. */
    List<String> takeDrifts() {
        List<String> taken = List.copyOf(drifts);
        drifts.clear();
        return taken;
    }

    private void ask(DriverTurn turn, Gpu gpu, Optional<DriverReport> before)
            throws HostException, InterruptedException {
        offeredThen = offeredBy(gpu);
        view = new NvidiaSmi(turn, gpu.address()).survey(gpu, before);
        askedAt = clock.instant();
    }

    private void fail(HostException e) {
        figures.failed(e.finding());
        view = new DriverView(view.report(), e.finding(), null);
        askedAt = clock.instant();
    }

    /** Age alone makes a pass ask once at most, or one whose looks are slow would never get to act. */
    private boolean isDue(Pass pass, CardView card) {
        if (view.failure() == null && isOutdated(card.gpu())) {
            return true;
        }
        Optional<Duration> interval = interval(card.situation());
        if (pass.equals(askedIn)) {
            interval.ifPresent(pass::comeBackIn);
            return false;
        }
        boolean wantsFresh = view.failure() == null && (isAboutToFixTheMode(card) || isAboutToRecut(card));
        return (wantsFresh && askedAt.plus(SHORTLY).isBefore(clock.instant()))
                || interval.filter(age -> pass.reached(askedAt.plus(age))).isPresent();
    }

    /** GPU instances that come or go change the types on offer. */
    private boolean isOutdated(Gpu gpu) {
        DriverReport report = view.report();
        return report == null
                || (report.has(DriverReport.Ability.MIG) && !offeredBy(gpu).equals(offeredThen));
    }

    /** How old the last answer may get. Empty while a time-sliced vGPU pins the mode. */
    private Optional<Duration> interval(Situation situation) {
        Finding failure = view.failure();
        if (failure != null && isAwaited(situation)) {
            return Optional.of(failure.waitsForDriver() ? SHORTLY : RETRY);
        }
        boolean pinned = failure == null
                && !situation.isIn(GpuMode.MIG)
                && !situation.gpu().vgpus().isEmpty();
        return pinned ? Optional.empty() : Optional.of(DRIFT_CHECK);
    }

    /** A disabled card is left in peace, unless a vGPU on it has to be named before it can go. */
    private static boolean isWorthAsking(Situation situation) {
        return situation.gpu().outage().isEmpty()
                && (situation.intent().enabled()
                        || situation.gpu().slots().stream().anyMatch(Slot::isUnnamed));
    }

    /** sysfs looks the same on an empty card in either time-sliced mode, and the first vGPU pins whichever it is. */
    private static boolean isAboutToFixTheMode(CardView card) {
        return card.situation().isIn(GpuMode.MIXED_SIZE)
                && card.gpu().isEmpty()
                && !card.plan().creations().isEmpty();
    }

    /** Working vGPUs are not removed for a command that cannot even be run. */
    private static boolean isAboutToRecut(CardView card) {
        return card.plan().card().finding().is(Reason.CHANGING_MODE)
                && card.situation().needsRecutting();
    }

    private static Set<VgpuType> offeredBy(Gpu gpu) {
        return gpu.slots().stream().flatMap(slot -> slot.creatable().stream()).collect(toSet());
    }

    private static String describe(DriverReport report) {
        return report.mode().code() + " mode" + (report.mode() == GpuMode.MIG ? " with " + report.layout() : "");
    }
}
