package io.harvesterhci.vgpu.cluster.doctor.snapshot;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The add-on's own parts, as its chart made them, and Harvester's Addons. */
public record ChartObjects(
        List<Deployment> managers,
        List<DaemonSet> agents,
        List<Pod> pods,
        List<ValidatingWebhookConfiguration> webhooks,
        List<Addon> addons) {
    /** The label selector for all of them. */
    public static final String SELECTOR = "app.kubernetes.io/name=harvester-vgpu";

    public Optional<Pod> agentOn(String node) {
        return podsOf("agent")
                .filter(pod -> node.equals(pod.getSpec().getNodeName()))
                .findFirst();
    }

    /** The KubeVirt object that the manager was told to keep. */
    public Optional<String> kubeVirtName() {
        return managerFlags("--kubevirt=").findFirst();
    }

    /** A manager with a selector that cannot be read does not start, which is a finding of its own. */
    public OwnedNodes ownedNodes() {
        try {
            return OwnedNodes.parse(managerFlags("--owned-nodes=").toList());
        } catch (IllegalArgumentException e) {
            return OwnedNodes.NONE;
        }
    }

    /** The chart of 0.1.0 takes only one selector. Every later one also gives its manager this flag. */
    public boolean takes(OwnedNodes value) {
        return (value.choices().size() <= 1 && !value.equals(OwnedNodes.ALL))
                || managerFlags("--passthrough=").findAny().isPresent();
    }

    public List<Pod> agentPods() {
        return podsOf("agent").toList();
    }

    public List<Pod> managerPods() {
        return podsOf("manager").toList();
    }

    boolean hasReadyManager() {
        return podsOf("manager").anyMatch(Readiness::isPodReady);
    }

    private Stream<String> managerFlags(String flag) {
        return managers.stream()
                .flatMap(manager -> manager.getSpec().getTemplate().getSpec().getContainers().stream())
                .flatMap(container -> container.getArgs().stream())
                .filter(argument -> argument.startsWith(flag))
                .map(argument -> argument.substring(flag.length()));
    }

    /** Harvester's object for our chart, switched on or not. */
    public Optional<Addon> addon() {
        return addons.stream()
                .filter(addon -> "harvester-vgpu".equals(addon.getSpec().chart()))
                .findFirst();
    }

    public boolean isAbsent() {
        return managers.isEmpty() && agents.isEmpty();
    }

    private Stream<Pod> podsOf(String component) {
        return pods.stream()
                .filter(pod -> component.equals(pod.getMetadata().getLabels().get("app.kubernetes.io/component")))
                .filter(pod -> !pod.isMarkedForDeletion() && !Launchers.isFinished(pod))
                .sorted(comparing(Metadata::nameOf));
    }
}
