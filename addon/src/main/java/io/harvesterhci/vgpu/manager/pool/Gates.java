package io.harvesterhci.vgpu.manager.pool;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.kube.Patience;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.pool.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps the scheduler from stopping a VM for a vGPU that could be made. It preempts the moment that it finds none free,
 * so a pod that could do that gets a scheduling gate, until its vGPUs are there or cannot be had.
 */
public final class Gates {
    private static final PodSchedulingGate GATE = new PodSchedulingGate(Keys.SCHEDULING_GATE);
    private static final Duration LONGEST_HOLD = Duration.ofMinutes(3);

    /** The scheduler watches the Node as we do, and nothing tells when it has caught up. */
    private static final Duration PROPAGATION_TIME = Duration.ofSeconds(1);

    private final ApiWriter writer;
    private final Patience patience = new Patience();

    Gates(ApiWriter writer) {
        this.writer = writer;
    }

    /** The gates that a new pod should have. Empty if it needs none of ours. */
    public static Optional<List<PodSchedulingGate>> forNew(Pod pod, Fleet fleet) {
        PodSpec spec = pod.getSpec();
        if (spec.getNodeName() != null
                || "Never".equals(spec.getPreemptionPolicy())
                || isOn(pod)
                || Launchers.vmName(pod).isEmpty()) {
            return Optional.empty();
        }
        Catalogue catalogue = new Catalogue(fleet);
        Set<String> onDemand = fleet.reportedGpus()
                .flatMap(gpu -> fleet.onDemandTypesOf(gpu).stream())
                .map(catalogue::resourceOf)
                .collect(toSet());
        Set<String> wanted =
                Launchers.resourcesOf(pod).filter(onDemand::contains).collect(toSet());
        boolean hasVictims = fleet.pooling().pods().list().stream()
                .filter(other -> Launches.priorityOf(other) < Launches.priorityOf(pod) && !Launchers.isFinished(other))
                .anyMatch(other -> Launchers.resourcesOf(other).anyMatch(wanted::contains));
        return Optional.of(Stream.concat(spec.getSchedulingGates().stream(), Stream.of(GATE))
                        .toList())
                .filter(gates -> hasVictims);
    }

    /** Whether ours is all that keeps the scheduler from the pod. */
    static boolean aloneHolds(Pod pod) {
        return pod.getSpec().getSchedulingGates().equals(List.of(GATE));
    }

    void open(Pass pass, Survey survey) {
        survey.unbound().stream()
                .filter(pod -> isOn(pod) && mayPass(pass, ObjectName.of(pod).toString(), survey))
                .forEach(pod -> {
                    ObjectNode patch = Patches.against(pod);
                    patch.putObject("spec")
                            .set(
                                    "schedulingGates",
                                    Patches.json(pod.getSpec().getSchedulingGates().stream()
                                            .filter(gate -> !gate.equals(GATE))
                                            .toList()));
                    pass.attempt("let the scheduler have pod " + ObjectName.of(pod), () -> writer.patch(pod, patch));
                });
        patience.endPass();
    }

    /** All that is due on the node has to be there, or the pod could find that another has taken its vGPU. */
    private boolean mayPass(Pass pass, String key, Survey survey) {
        List<Outcome> outcomes = survey.plan().outcomes();
        Outcome own = outcomes.stream()
                .filter(outcome -> outcome.request().key().equals(key))
                .findFirst()
                .orElse(null);
        if (own == null || own.node() == null || patience.hasLasted(pass, "held " + key, LONGEST_HOLD)) {
            return true;
        }
        List<String> due = outcomes.stream()
                .filter(outcome -> own.node().equals(outcome.node()))
                .flatMap(outcome -> outcome.request().types().stream())
                .filter(own.request().types()::contains)
                .toList();
        return survey.offers(own.node(), due) && patience.hasLasted(pass, "offered " + key, PROPAGATION_TIME);
    }

    private static boolean isOn(Pod pod) {
        return pod.getSpec().getSchedulingGates().contains(GATE);
    }
}
