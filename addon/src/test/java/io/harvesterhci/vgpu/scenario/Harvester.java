package io.harvesterhci.vgpu.scenario;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.harvesterhci.vgpu.agent.context.NodeRoleSource;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.ScanNode;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PoolObjects;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.cluster.pool.PoolSurvey;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.pool.plan.ClusterPlan;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.scheduling.VolumeRules;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import io.harvesterhci.vgpu.kube.webhook.WebhookRequest;
import io.harvesterhci.vgpu.kubevirt.MergePatch;
import io.harvesterhci.vgpu.manager.Manager;
import io.harvesterhci.vgpu.manager.admission.Admission;
import io.harvesterhci.vgpu.manager.node.ManagerSettings;
import io.harvesterhci.vgpu.manager.permits.PermitSource;
import io.harvesterhci.vgpu.manager.permits.passthrough.PassthroughPermits;
import io.harvesterhci.vgpu.manager.permits.vgpu.VgpuPermits;
import io.harvesterhci.vgpu.manager.pool.SchedulingGateReconciler;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** The cluster around a {@link World}'s node: the manager, its webhooks, and what shows of Harvester's controller. */
final class Harvester {
    private static final String PCI_DEVICES = "harvester-pcidevices-controller";

    private final FakeApiServer api;
    final InstantSource clock;
    final Caches caches;
    final ClusterCache cluster;
    private ManagerSettings settings = new ManagerSettings(
            OwnedNodes.NONE, ManagerSettings.Labelling.AUTO, NodeResources.parse("*"), Duration.ofSeconds(15));
    final List<PermitSource> permitSources = new ArrayList<>();
    Manager manager;

    Harvester(FakeApiServer api, InstantSource clock) {
        this.api = api;
        this.clock = clock;
        caches = new Caches(api);
        cluster = new ClusterCache(
                caches.store(VGPUNode.class),
                caches.store(SRIOVGPUDevice.class),
                caches.store(VGPUDevice.class),
                caches.store(VirtualMachine.class),
                caches.store(VirtualMachineInstance.class),
                caches.store(MigConfiguration.class),
                caches.store(Node.class),
                caches.store(KubeVirt.class),
                caches.store(Pod.class, pod -> Metadata.nameOf(pod).equals("agent")),
                new PciDevicesObjects(
                        caches.store(DaemonSet.class),
                        caches.store(PCIDevice.class),
                        caches.store(PCIDeviceClaim.class),
                        caches.store(USBDevice.class),
                        caches.store(USBDeviceClaim.class),
                        caches.store(SRIOVNetworkDevice.class),
                        caches.store(ScanNode.class)),
                new PoolObjects(
                        caches.store(VGPUPool.class),
                        caches.store(VGPUCapacity.class),
                        caches.store(Pod.class, pod -> pod.getSpec() != null),
                        new VolumeRules.Storage(
                                caches.store(PersistentVolumeClaim.class),
                                caches.store(PersistentVolume.class),
                                caches.store(StorageClass.class),
                                caches.store(CSINode.class))));
        permitSources.add(new VgpuPermits(cluster));
        permitSources.add(new PassthroughPermits(cluster));
        manager = new Manager(cluster, permitSources, settings, api, api, clock);
    }

    ClusterPlan plan(List<VGPUPool> pools) {
        return PoolSurvey.preview(cluster, pools, time -> !time.isAfter(clock.instant()));
    }

    /** Whether the webhook would give this pod a scheduling gate. */
    boolean wouldGate(String pod) {
        return SchedulingGateReconciler.forNew(api.store(Pod.class).get(pod).orElseThrow(), cluster)
                .isPresent();
    }

    void describeNodes(ManagerSettings.Labelling labelling, String plugins) {
        settings = new ManagerSettings(
                settings.ownedNodes(), labelling, NodeResources.parse(plugins), settings.evictAfter());
        restartManager();
    }

    Admission admission() {
        return new Admission(cluster, permitSources);
    }

    /** A new leader, which remembers nothing. */
    void restartManager() {
        caches.refill();
        manager = new Manager(cluster, permitSources, settings, api, api, clock);
        wakeAll();
    }

    NodeRoleSource neighbours() {
        return new NodeRoleSource(
                api.store(Node.class, node -> Metadata.nameOf(node).equals(World.NODE)),
                api.store(DaemonSet.class),
                api.store(Pod.class, pod -> Metadata.nameOf(pod).equals(PCI_DEVICES)));
    }

    /** The node is null while its object is deleted. */
    Map<String, Supplier<Duration>> managerPasses(Node node) {
        Map<String, Supplier<Duration>> passes = new LinkedHashMap<>();
        if (node != null) {
            passes.put("label", () -> manager.reconcileNode(node));
        }
        for (KubeVirt kubeVirt : cluster.kubeVirt().list()) {
            passes.put("permits", () -> manager.reconcilePermits(kubeVirt));
            passes.put("vms", () -> manager.reconcileVms(kubeVirt));
            passes.put("stock", manager::reconcilePciDevices);
            passes.put("pools", manager::reconcilePools);
        }
        return passes;
    }

    void own(String... selectors) {
        setAgentReady(true);
        settings = new ManagerSettings(
                OwnedNodes.parse(List.of(selectors)),
                settings.labelling(),
                settings.resources(),
                settings.evictAfter());
        manager = new Manager(cluster, permitSources, settings, api, api, clock);
        wakeAll();
    }

    /** Its DaemonSet, with these fields of the pod's spec. */
    void installPciDevices(String tag, String podSpec) {
        api.edit(
                DaemonSet.class,
                PCI_DEVICES,
                "{metadata: {namespace: harvester-system}, spec: {template: {spec: {containers:"
                        + " [{name: agent, image: 'rancher/harvester-pcidevices:%s'}], %s}}}}".formatted(tag, podSpec));
    }

    /** Leaves its DaemonSet without pods, as it is once every node is ours. */
    void parkPciDevices(String tag) {
        installPciDevices(tag, "nodeSelector: {nowhere: 'true'}");
        api.edit(DaemonSet.class, PCI_DEVICES, "status: {desiredNumberScheduled: 0}");
    }

    void removePciDevices() {
        api.remove(DaemonSet.class, PCI_DEVICES);
    }

    void removeAgentPod() {
        api.remove(Pod.class, "agent");
    }

    void setAgentReady(boolean ready) {
        api.edit(
                Pod.class,
                "agent",
                "{metadata: {namespace: harvester-system}, spec: {nodeName: node1},"
                        + " status: {conditions: [{type: Ready, status: '%s'}]}}".formatted(ready ? "True" : "False"));
    }

    void setPciDevicesPod(boolean running) {
        if (running) {
            api.edit(Pod.class, PCI_DEVICES, "{metadata: {namespace: harvester-system}, spec: {containers: []}}");
        } else {
            api.remove(Pod.class, PCI_DEVICES);
        }
    }

    /** A VM and its running instance. */
    void addVm(String name, String runStrategy, String type) {
        addVmWith(name, runStrategy, "gpus: [{name: a, deviceName: " + Names.resource(type) + "}]");
    }

    /** The same, with these fields of its devices. */
    void addVmWith(String name, String runStrategy, String devices) {
        String domain = "domain: {devices: {" + devices + "}}";
        api.edit(
                VirtualMachine.class,
                name,
                "{metadata: {namespace: default}, spec: {runStrategy: %s, template: {spec: {%s}}}}"
                        .formatted(runStrategy, domain));
        api.edit(
                VirtualMachineInstance.class,
                name,
                "{metadata: {namespace: default}, spec: {%s}, status: {phase: Running, nodeName: node1}}"
                        .formatted(domain));
    }

    /**
     * "refused: why", or "admitted" and any warnings, for a merge patch that is not made. Null stands for a deletion.
     */
    String judge(Class<?> kind, String name, String patch) {
        JsonNode before = api.json(kind, name);
        ObjectNode after = null;
        if (patch != null) {
            after = before.isObject()
                    ? before.deepCopy()
                    : (ObjectNode) FakeApiServer.yaml("{apiVersion: %s, kind: %s, metadata: {name: %s}}"
                            .formatted(HasMetadata.getApiVersion(kind), HasMetadata.getKind(kind), name));
            MergePatch.apply(after, FakeApiServer.yaml(patch));
        }
        return judge(HasMetadata.getKind(kind), name, before, after);
    }

    String judge(String kind, String name, JsonNode before, JsonNode after) {
        return ask(admission()::validate, kind, name, before, after);
    }

    /** What the mutating webhook says of a new object. */
    String judgeEarly(String kind, String name, String object) {
        return ask(admission()::mutate, kind, name, null, FakeApiServer.yaml("kind: " + kind + "\n" + object));
    }

    private static String ask(
            Function<WebhookRequest, Verdict> webhook, String kind, String name, JsonNode before, JsonNode after) {
        ObjectNode review = JsonNodeFactory.instance.objectNode();
        ObjectNode request =
                review.putObject("request").put("uid", "1").put("name", name).put("namespace", "default");
        request.putObject("kind").put("kind", kind);
        request.<ObjectNode>set("oldObject", before).set("object", after);
        JsonNode response = Review.responseTo(review, webhook);
        return response.path("allowed").asBoolean()
                ? "admitted"
                        + response.path("warnings")
                                .valueStream()
                                .map(warning -> ": " + warning.asText())
                                .collect(joining())
                : "refused: " + response.at("/status/message").asText();
    }

    /** Every pass of the manager's watches the Nodes. */
    private void wakeAll() {
        api.onChange.accept("Node");
    }
}
