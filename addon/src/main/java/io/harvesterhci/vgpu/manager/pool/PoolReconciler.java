package io.harvesterhci.vgpu.manager.pool;

import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.StatusPublisher;
import io.harvesterhci.vgpu.manager.Fleet;
import java.time.Duration;
import java.util.Map;

/** One pass over all pools, since they compete for cards and their cards for VMs. */
public final class PoolReconciler {
    private final Fleet fleet;
    private final SpecWriter specs;
    private final FailedNodes failedNodes = new FailedNodes();
    private final Gates gates;
    private final Placeholders placeholders;
    private final PoolStatuses statuses;
    private final Capacities capacities;
    private final VmNotices notices;
    private final WishRelay wishes;
    private final Evictions evictions;

    public PoolReconciler(Fleet fleet, Duration evictAfter, ApiWriter writer, Events events) {
        this.fleet = fleet;
        specs = new SpecWriter(fleet, writer);
        gates = new Gates(writer);
        placeholders = new Placeholders(fleet, writer);
        statuses = new PoolStatuses(fleet, new StatusPublisher(writer, events), specs, placeholders);
        capacities = new Capacities(fleet.pooling().capacities(), writer);
        notices = new VmNotices(events);
        wishes = new WishRelay(writer);
        evictions = new Evictions(evictAfter, writer, events);
    }

    public void reconcile(Pass pass) {
        Fleet view = specs.over(fleet).frozen();
        Survey survey = new Survey(view, pass::reached, failedNodes::failureOf);
        specs.write(pass, view, survey.plan().cards());
        gates.open(pass, survey);
        wishes.relay(pass, survey);
        evictions.carryOut(pass, survey);
        failedNodes.follow(pass, survey);
        placeholders.keep(pass, survey);

        Tally tally = new Tally(view, survey);
        statuses.publish(pass, view.pooling().pools(), survey, tally);
        capacities.publish(pass, survey, tally);
        notices.tell(pass, survey);
    }

    public Map<String, Long> evictionsByNamespace() {
        return evictions.byNamespace();
    }
}
