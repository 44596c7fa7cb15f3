package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A card's failed steps, and when each may be tried again. Losing this only makes a retry come sooner. */
final class Setbacks {
    private static final Duration FIRST_DELAY = Duration.ofSeconds(1);
    private static final Duration LONGEST_DELAY = Duration.ofSeconds(30);

    /** The driver's marker file sends no event, and every vGPU on the node waits for it. */
    private static final Duration LONGEST_DELAY_FOR_DRIVER = Duration.ofSeconds(1);

    private record Setback(Finding finding, Duration delay, Instant retryAt) {}

    private final Map<Step, Setback> setbacks = new HashMap<>();
    private final Set<Step> fresh = new LinkedHashSet<>();

    void add(Step step, Finding finding, Instant now) {
        fresh.add(step);
        Setback last = setbacks.get(step);
        boolean again = last != null && last.finding().is(finding.reason());
        Duration doubled = again ? requireNonNull(last).delay().multipliedBy(2) : FIRST_DELAY;
        Duration delay = Collections.min(List.of(doubled, longestDelay(finding)));
        setbacks.put(step, new Setback(finding, delay, now.plus(delay)));
    }

    boolean isDue(Pass pass, Step step) {
        Setback setback = setbacks.get(step);
        return setback == null || pass.reached(setback.retryAt());
    }

    /**
     * Forgets the steps that are no longer planned. Returns the failures among them that no condition has shown,
     * because the failure itself left nothing to try again.
     */
    List<Finding> retain(List<Step> planned) {
        List<Finding> unseen = fresh.stream()
                .filter(step -> !planned.contains(step))
                .map(findings()::get)
                .toList();
        fresh.clear();
        setbacks.keySet().retainAll(planned);
        return unseen;
    }

    Map<Step, Finding> findings() {
        return setbacks.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().finding()));
    }

    private static Duration longestDelay(Finding finding) {
        return finding.waitsForDriver() ? LONGEST_DELAY_FOR_DRIVER : LONGEST_DELAY;
    }
}
