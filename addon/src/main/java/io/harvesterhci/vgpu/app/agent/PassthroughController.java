package io.harvesterhci.vgpu.app.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.agent.Agent;
import io.harvesterhci.vgpu.kube.runtime.Pacing;
import io.harvesterhci.vgpu.kube.runtime.PassReconciler;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs the pass over the node's PCI functions, USB devices and NICs. */
final class PassthroughController extends PassReconciler<Node> {
    private final PassthroughWatches watches;
    private final Agent agent;

    PassthroughController(PassthroughWatches watches, Agent agent) {
        super("passthrough", watches.trigger.primaries(), Pacing.urgent());
        this.watches = watches;
        this.agent = agent;
    }

    @Override
    public List<EventSource<?, Node>> prepareEventSources(EventSourceContext<Node> context) {
        List<EventSource<?, Node>> sources = new ArrayList<>(List.of(watches.trigger));
        watches.all()
                .forEach(watch -> sources.add(watch.eventSource(
                        context, any -> watches.trigger.primaries().ids())));
        return sources;
    }

    @Override
    protected Duration pass(Node node) {
        return agent.reconcilePassthrough();
    }

    /** What holds it up for that long is in the kernel, and a restart would only disturb the vGPUs. */
    @Override
    protected boolean restartCuresStuckPass() {
        return false;
    }
}
