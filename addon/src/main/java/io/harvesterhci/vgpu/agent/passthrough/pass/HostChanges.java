package io.harvesterhci.vgpu.agent.passthrough.pass;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.agent.gpu.snapshot.AgentCounters;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.host.fs.HostException;
import io.harvesterhci.vgpu.host.fs.TimeLimitedFiles;
import io.harvesterhci.vgpu.kube.reconcile.Backoff;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Makes a pass's changes to the host, one at a time, and spaces out those that have to be repeated. */
public final class HostChanges {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    /** After this long a pass starts no further change, so that the next can list what has been plugged in. */
    private static final Duration TIME_FOR_CHANGES = Duration.ofSeconds(1);

    /** It reads its result back, and may return without a change where it has been overtaken. */
    public interface Change {
        void make() throws IOException, HostException;
    }

    private final BooleanSupplier mustNotAct;
    private final AgentCounters counters;
    private final Backoff<String> attempts = new Backoff<>();
    private final Map<String, Finding> failures = new HashMap<>();
    private final Set<String> planned = new HashSet<>();
    private @Nullable Instant firstChangeAt;

    public HostChanges(BooleanSupplier mustNotAct, AgentCounters counters) {
        this.mustNotAct = mustNotAct;
        this.counters = counters;
    }

    /**
     * Makes the change if it is due, and returns why its last attempt has failed.
     *
     * @param what words that follow "Could not", and that tell this change from every other
     */
    public Optional<Finding> make(ReconcilePass pass, String what, Reason failure, Change change) {
        planned.add(what);
        if (!mustNotAct.getAsBoolean() && !attempts.isWaiting(pass, what)) {
            // Also after a success, since only the next look shows what a change has done to other devices.
            pass.comeBackIn(Duration.ZERO);
            firstChangeAt = requireNonNullElse(firstChangeAt, pass.now());
            if (pass.now().isBefore(firstChangeAt.plus(TIME_FOR_CHANGES))) {
                failures.compute(what, (key, earlier) -> attempt(what, failure, change));
                attempts.noteFailure(pass, what, LONGEST_WAIT);
            }
        }
        return Optional.ofNullable(failures.get(what));
    }

    /** Forgets the changes that this pass has not planned. */
    public void endPass() {
        attempts.forgetIf(what -> !planned.contains(what));
        failures.keySet().retainAll(planned);
        planned.clear();
        firstChangeAt = null;
    }

    private @Nullable Finding attempt(String what, Reason reason, Change change) {
        Finding failure;
        try {
            change.make();
            return null;
        } catch (TimeLimitedFiles.WriteUnderWayException e) {
            return null;
        } catch (HostException e) {
            failure = e.finding();
        } catch (IOException e) {
            failure =
                    reason.because("Could not " + what + ": " + e.getMessage() + ". Trying again; see the kernel log.");
        }
        counters.countFailure(failure);
        return failure;
    }
}
