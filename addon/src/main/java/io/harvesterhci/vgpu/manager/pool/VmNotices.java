package io.harvesterhci.vgpu.manager.pool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patience;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.pool.CardPlan;
import io.harvesterhci.vgpu.model.pool.Outcome;
import io.harvesterhci.vgpu.model.pool.Request;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells a waiting VM, in its own namespace, that its vGPU is being made, or why none can be. */
final class VmNotices {
    /** Most causes pass sooner, as while the scheduler takes its first look. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    /** We are not woken by other pods, whose going can make room. */
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(5);

    /** The API server drops an Event after an hour. */
    private static final Duration REPEAT = Duration.ofMinutes(30);

    private final Fleet fleet;
    private final Events events;
    private final Patience patience = new Patience();

    VmNotices(Fleet fleet, Events events) {
        this.fleet = fleet;
        this.events = events;
    }

    void tell(Pass pass, Survey survey) {
        Map<String, Request> requests = survey.plan().outcomes().stream()
                .map(Outcome::request)
                .collect(toMap(Request::key, request -> request));
        for (CardPlan card : survey.plan().cards()) {
            for (CardPlan.Creation creation : card.creations()) {
                Request request = requests.get(creation.madeFor());
                if (request != null
                        && patience.isNew(
                                pass,
                                request.key() + " gets " + creation.place().name())) {
                    objectOf(survey.vmOf(request))
                            .ifPresent(vm -> events.normal(
                                    vm,
                                    "MakingVGPU",
                                    "VGPUPool " + requireNonNull(card.pool()).name() + " is making " + creation.type()
                                            + " on node " + card.card().node().name() + "."));
                }
            }
        }
        survey.waiters().stream().filter(waiter -> waiter.node() == null).forEach(waiter -> warn(pass, waiter));
        patience.endPass();
    }

    private void warn(Pass pass, Waiter waiter) {
        pass.comeBackIn(LOOK_AGAIN);
        String key = waiter.vm() + " " + waiter.message();
        if (patience.hasLasted(pass, key, GRACE) && patience.isDueEvery(pass, "told " + key, REPEAT)) {
            objectOf(waiter.vm()).ifPresent(vm -> events.warning(vm, "NoVGPU", waiter.message()));
        }
    }

    private Optional<HasMetadata> objectOf(ObjectName name) {
        return Stream.<HasMetadata>concat(fleet.vms().list().stream(), fleet.instances().list().stream())
                .filter(object -> ObjectName.of(object).equals(name))
                .findFirst();
    }
}
