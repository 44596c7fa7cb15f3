package io.harvesterhci.vgpu.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.readiness.Readiness;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.manager.Fleet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The add-on's own parts, as the chart made them, and what is wrong with them. */
public record Installation(
        List<Deployment> managers,
        List<DaemonSet> agents,
        List<Pod> pods,
        List<ValidatingWebhookConfiguration> webhooks) {
    /** The label selector for all of them. */
    public static final String SELECTOR = "app.kubernetes.io/name=harvester-vgpu";

    private static final String KUBEVIRT_FLAG = "--kubevirt=";
    private static final String SWITCH_ON = "Switch the harvester-vgpu add-on on, or install its chart.";

    public Optional<Pod> agentOn(String node) {
        return podsOf("agent")
                .filter(pod -> node.equals(pod.getSpec().getNodeName()))
                .findFirst();
    }

    /** The one that the manager was told to keep. */
    Optional<String> kubeVirtName() {
        return managers.stream()
                .flatMap(manager -> manager.getSpec().getTemplate().getSpec().getContainers().stream())
                .flatMap(container -> container.getArgs().stream())
                .filter(argument -> argument.startsWith(KUBEVIRT_FLAG))
                .map(argument -> argument.substring(KUBEVIRT_FLAG.length()))
                .findFirst();
    }

    boolean isAbsent() {
        return managers.isEmpty() && agents.isEmpty();
    }

    Stream<Problem> ofAddon() {
        return isAbsent()
                ? Stream.of(Link.ADDON.fault(
                        "harvester-vgpu",
                        "NotInstalled",
                        "The cluster has neither its manager nor its agents, so no VM can start on a vGPU.",
                        SWITCH_ON))
                : Stream.empty();
    }

    Stream<Problem> ofManager() {
        List<Pod> replicas = podsOf("manager").toList();
        return replicas.isEmpty()
                ? Stream.of(Link.MANAGER.fault(
                        "Deployment harvester-vgpu-manager",
                        "ManagerDown",
                        "It has no pod, so no new type is permitted, and pools stand still.",
                        "Scale it to one replica or more. If it has those, its Events say why no pod is made."))
                : replicas.stream().flatMap(pod -> unready(Link.MANAGER, "ManagerNotReady", pod).stream());
    }

    Stream<Problem> ofWebhooks() {
        return webhooks.stream()
                .filter(configuration -> configuration.getWebhooks().stream()
                        .anyMatch(webhook -> requireNonNullElse(
                                        webhook.getClientConfig().getCaBundle(), "")
                                .isEmpty()))
                .map(configuration -> Link.WEBHOOKS.fault(
                        "ValidatingWebhookConfiguration " + Metadata.nameOf(configuration),
                        "NoCertificate",
                        "It trusts no certificate, so every edit is admitted unchecked.",
                        "The manager sets it. Read its log, and let no other tool own caBundle."));
    }

    /** The pods on a node that is down tell nothing. */
    Stream<Problem> ofAgents(Fleet fleet) {
        Stream<Problem> missing = Overview.sorted(fleet.nodes())
                .filter(node -> hasGpus(fleet, node))
                .map(Metadata::nameOf)
                .filter(node -> agentOn(node).isEmpty())
                .map(node -> Link.AGENTS.fault(
                        "Node " + node,
                        "NoAgent",
                        "It has GPUs and no agent, so nothing serves its vGPUs, and its report is out of date.",
                        "Let the add-on's agent.nodeSelector, affinity and tolerations include the node."));
        return Stream.concat(
                missing,
                podsOf("agent")
                        .filter(pod -> !Problems.isDown(
                                fleet, requireNonNullElse(pod.getSpec().getNodeName(), "")))
                        .flatMap(pod -> unready(Link.AGENTS, "AgentNotReady", pod).stream()));
    }

    private static boolean hasGpus(Fleet fleet, Node node) {
        return node.getMetadata().getLabels().containsKey(Keys.DRIVER_NEEDED_LABEL)
                || fleet.reports()
                        .get(Metadata.nameOf(node))
                        .filter(report -> !report.reportedGpus().isEmpty())
                        .isPresent();
    }

    private Stream<Pod> podsOf(String component) {
        return pods.stream()
                .filter(pod -> component.equals(pod.getMetadata().getLabels().get("app.kubernetes.io/component")))
                .filter(pod -> !pod.isMarkedForDeletion() && !Launchers.isFinished(pod))
                .sorted(comparing(Metadata::nameOf));
    }

    private static Optional<Problem> unready(Link link, String reason, Pod pod) {
        if (Readiness.isPodReady(pod)) {
            return Optional.empty();
        }
        PodStatus status = requireNonNullElse(pod.getStatus(), new PodStatus());
        Optional<String> stuck = status.getContainerStatuses().stream()
                .flatMap(container -> Stream.ofNullable(container.getState()))
                .flatMap(state -> Stream.ofNullable(state.getWaiting()))
                .map(waiting -> waiting.getReason() + (waiting.getMessage() == null ? "" : ": " + waiting.getMessage()))
                .findFirst()
                .or(() -> status.getConditions().stream()
                        .filter(each -> "PodScheduled".equals(each.getType()) && each.getMessage() != null)
                        .map(each -> each.getMessage())
                        .findFirst());
        String command =
                stuck.filter(cause -> !cause.startsWith("CrashLoop")).isPresent() ? " describe pod " : " logs ";
        return Optional.of(link.fault(
                "Pod " + ObjectName.of(pod)
                        + (pod.getSpec().getNodeName() == null
                                ? ""
                                : " on " + pod.getSpec().getNodeName()),
                reason,
                stuck.map(cause -> "It does not run: " + cause).orElse("It runs, and is not ready."),
                stuck.filter(cause -> cause.contains("Image")).isPresent()
                        ? "Correct the add-on's image values, or import the image on the node."
                        : "See kubectl -n " + pod.getMetadata().getNamespace() + command + Metadata.nameOf(pod)));
    }
}
