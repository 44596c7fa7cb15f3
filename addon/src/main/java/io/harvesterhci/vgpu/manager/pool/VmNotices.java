package io.harvesterhci.vgpu.manager.pool;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patience;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.pool.CardPlan;
import io.harvesterhci.vgpu.model.pool.Outcome;
import io.harvesterhci.vgpu.model.pool.Place;
import io.harvesterhci.vgpu.model.pool.PoolCard;
import io.harvesterhci.vgpu.model.pool.Request;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;

/** Tells a waiting VM, in its own namespace, that its vGPU is being made, or why none can be. */
final class VmNotices {
    /** Most causes pass sooner, as while the scheduler takes its first look. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    /** We are not woken by other pods, whose going can make room. */
    private static final Duration LOOK_AGAIN = Duration.ofSeconds(5);

    /** The API server drops an Event after an hour. */
    private static final Duration REPEAT = Duration.ofMinutes(30);

    private final Events events;
    private final Patience patience = new Patience();

    VmNotices(Events events) {
        this.events = events;
    }

    void tell(Pass pass, Survey survey) {
        Map<String, Request> requests = survey.plan().outcomes().stream()
                .map(Outcome::request)
                .collect(toMap(Request::key, request -> request));
        for (CardPlan card : survey.plan().cards()) {
            warnIfFar(pass, survey.guests(), card.card());
            for (CardPlan.Creation creation : card.creations()) {
                Request request = requests.get(creation.madeFor());
                if (request != null
                        && patience.isNew(
                                pass,
                                request.key() + " gets " + creation.place().name())) {
                    survey.guests()
                            .objectOf(survey.vmOf(request))
                            .ifPresent(vm -> events.normal(
                                    vm,
                                    "MakingVGPU",
                                    "VGPUPool " + requireNonNull(card.pool()).name() + " is making " + creation.type()
                                            + " on node " + card.card().node().name() + "."));
                }
            }
        }
        survey.waiters().stream()
                .filter(waiter -> waiter.node() == null)
                .forEach(waiter -> warn(pass, survey.guests(), waiter));
        patience.endPass();
    }

    private void warn(Pass pass, Guests guests, Waiter waiter) {
        pass.comeBackIn(LOOK_AGAIN);
        String text = waiter.why().toEventText();
        String key = waiter.vm() + " " + text;
        if (!patience.hasLasted(pass, key, GRACE) || !patience.isDueEvery(pass, "told " + key, REPEAT)) {
            return;
        }
        if (waiter.why().reason().severity() == Reason.Severity.SETTLED) {
            guests.objectOf(waiter.vm()).ifPresent(vm -> events.normal(vm, "NoVGPU", text));
        } else {
            guests.objectOf(waiter.vm()).ifPresent(vm -> events.warning(vm, "NoVGPU", text));
        }
    }

    /** Without its gate, or after a link has gone down, a VM can run where it did not ask to. */
    private void warnIfFar(Pass pass, Guests guests, PoolCard card) {
        card.places().stream()
                .filter(place ->
                        !card.site().nearNic() && place.use() != null && !place.isHeldBy(Place.Tenure.STOPPING))
                .flatMap(place -> Stream.ofNullable(requireNonNull(place.use()).holder()))
                .flatMap(holder -> guests.podOf(holder).stream())
                .filter(pod -> guests.wishOf(pod).nearNic() && patience.isNew(pass, ObjectName.of(pod) + " is far"))
                .flatMap(pod -> guests.instanceOf(pod).map(ObjectName::of).flatMap(guests::objectOf).stream())
                .forEach(vm -> events.warning(
                        vm,
                        "NotNearRDMA",
                        "It asks for " + Keys.NEAR_RDMA_ANNOTATION + ", and its GPU on node "
                                + card.node().name()
                                + " has no healthy RDMA NIC near it. Restart it to have it placed again."));
    }
}
