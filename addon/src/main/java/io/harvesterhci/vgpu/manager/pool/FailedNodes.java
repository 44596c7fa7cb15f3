package io.harvesterhci.vgpu.manager.pool;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patience;
import io.harvesterhci.vgpu.model.pool.Outcome;
import io.harvesterhci.vgpu.model.pool.Request;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The nodes on which a VM was promised its vGPUs and did not arrive, so that it moves on. A new leader starts without
 * them, which only makes it wait once more.
 */
final class FailedNodes {
    /** The scheduler tries again within 10 s of seeing a vGPU. */
    private static final Duration FOR_THE_SCHEDULER = Duration.ofSeconds(30);

    /** A re-cut, a layout of GPU instances and the kubelet's next status all fit in this. */
    private static final Duration FOR_THE_NODE = Duration.ofMinutes(3);

    /** Short at first, since the scheduler may only have been away: after an API outage its watches back off. */
    private static final Duration FIRST_REST = Duration.ofMinutes(1);

    private static final Duration LONGEST_REST = Duration.ofMinutes(10);

    private record Attempt(String request, String node) {}

    private final Map<Attempt, Instant> restUntil = new HashMap<>();
    private final Map<Attempt, Duration> lastRest = new HashMap<>();
    private final Patience patience = new Patience();

    boolean includes(Request request, String node) {
        return restUntil.containsKey(new Attempt(request.key(), node));
    }

    void follow(Pass pass, Survey survey) {
        List<Outcome> outcomes = survey.plan().outcomes();
        Set<String> waiting =
                outcomes.stream().map(outcome -> outcome.request().key()).collect(toSet());
        lastRest.keySet().removeIf(attempt -> !waiting.contains(attempt.request()));
        boolean changed = restUntil
                .entrySet()
                .removeIf(rest -> !waiting.contains(rest.getKey().request()) || pass.reached(rest.getValue()));
        for (Outcome outcome : outcomes) {
            String node = outcome.node();
            if (node != null && isOverdue(pass, survey, outcome.request(), node)) {
                Attempt attempt = new Attempt(outcome.request().key(), node);
                Duration rest = lastRest.merge(
                        attempt,
                        FIRST_REST,
                        (last, first) -> Collections.min(List.of(last.multipliedBy(2), LONGEST_REST)));
                restUntil.put(attempt, pass.now().plus(rest));
                changed = true;
            }
        }
        patience.endPass();
        if (changed) {
            pass.comeBackIn(Duration.ZERO);
        }
    }

    private boolean isOverdue(Pass pass, Survey survey, Request request, String node) {
        if (survey.isMakingWayOn(node)) {
            return false;
        }
        String attempt = request.key() + " on " + node;
        return patience.hasLasted(pass, "promised " + attempt, FOR_THE_NODE)
                || (survey.offers(node, request.types())
                        && survey.hasMade(node, request)
                        && patience.hasLasted(pass, "offered " + attempt, FOR_THE_SCHEDULER));
    }
}
