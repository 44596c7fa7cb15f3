package io.harvesterhci.vgpu.app.agent;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.harvesterhci.vgpu.agent.Agent;
import io.harvesterhci.vgpu.agent.context.AgentSettings;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.context.NodeRoleSource;
import io.harvesterhci.vgpu.agent.context.PassTriggers;
import io.harvesterhci.vgpu.agent.context.PassthroughCache;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.kube.runtime.ApiClients;
import io.harvesterhci.vgpu.kube.runtime.ClientWriter;
import io.harvesterhci.vgpu.kube.runtime.Controllers;
import io.harvesterhci.vgpu.kube.runtime.PassReconciler;
import io.harvesterhci.vgpu.kube.runtime.PassTrigger;
import io.harvesterhci.vgpu.kube.runtime.Watch;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.kubevirt.v1.KubeVirt;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** What the agent watches, and the triggers of its controllers. */
final class AgentWatches implements PassTriggers {
    final PassTrigger<Node> nodeTrigger;
    final PassTrigger<SRIOVGPUDevice> gpuTrigger;

    // NodeController runs these.
    final Watch<SRIOVGPUDevice> gpus;
    final Watch<MigConfiguration> labelledLayouts;
    final Watch<MigConfiguration> unlabelledLayouts;
    final Watch<VGPUNode> report;
    final Watch<DaemonSet> pciDevicesDaemonSets;
    final Watch<Pod> pciDevicesPods;

    // GpuController runs these.
    final Watch<VGPUDevice> slots;
    final Watch<KubeVirt> kubeVirt;
    final Watch<Pod> launchers;
    final Watch<Pod> driverPods;

    private final String nodeName;
    private final Optional<PassthroughWatches> passthrough;

    AgentWatches(AgentSettings settings, DriverPodSettings driverPod) {
        nodeName = settings.nodeName();
        nodeTrigger = new PassTrigger<>(Watch.of(Node.class).named(nodeName));
        gpuTrigger = new PassTrigger<>(ofThisNode(SRIOVGPUDevice.class));
        passthrough =
                settings.features().passthrough() ? Optional.of(new PassthroughWatches(nodeName)) : Optional.empty();
        // Watched a second time, because a reconciler hears nothing of the deletion of its own objects.
        gpus = ofThisNode(SRIOVGPUDevice.class).onChange(gpu -> {
            gpuOfSameName(gpu);
            passthrough();
        });
        labelledLayouts = ofThisNode(MigConfiguration.class).onChange(this::gpuOfSameName);
        unlabelledLayouts =
                Watch.of(MigConfiguration.class).labelled("!" + Keys.NODE_LABEL).onChange(this::gpuOfSameName);
        report = Watch.of(VGPUNode.class).named(nodeName);
        pciDevicesDaemonSets = Watch.of(DaemonSet.class).labelled(PciDevicesDaemonSet.SELECTOR);
        pciDevicesPods = podsOfThisNode().labelled(PciDevicesDaemonSet.SELECTOR);
        slots = ofThisNode(VGPUDevice.class);
        kubeVirt = Watch.of(KubeVirt.class).named(settings.kubeVirt()).onChange(any -> passthrough());
        launchers = podsOfThisNode().labelled(Launchers.SELECTOR).onChange(any -> passthrough());
        driverPods = podsOfThisNode().in(driverPod.namespace()).labelled(driverPod.selector());
    }

    List<PassReconciler<?>> controllersFor(Agent agent) {
        List<PassReconciler<?>> controllers =
                new ArrayList<>(List.of(new NodeController(this, agent), new GpuController(this, agent)));
        passthrough.ifPresent(watches -> controllers.add(new PassthroughController(watches, agent)));
        return controllers;
    }

    NodeCache openCache(Controllers controllers) throws InterruptedException {
        KubernetesClient client = controllers.client();
        return new NodeCache(
                nodeName,
                gpus,
                slots,
                labelledLayouts.and(unlabelledLayouts),
                report,
                kubeVirt,
                launchers,
                podsNow(client),
                podsNow(ApiClients.impatient(client)),
                new ClientWriter(client),
                new NodeRoleSource(nodeTrigger.primaries(), pciDevicesDaemonSets, pciDevicesPods),
                passthrough.isPresent() ? passthrough.get().openCache(controllers) : PassthroughCache.NONE);
    }

    @Override
    public void node() {
        nodeTrigger.fire();
    }

    @Override
    public void gpu(String objectName) {
        gpuTrigger.fireFor(gpu -> Metadata.nameOf(gpu).equals(objectName));
    }

    @Override
    public void passthrough() {
        passthrough.ifPresent(watches -> watches.trigger.fire());
    }

    private void gpuOfSameName(HasMetadata changed) {
        gpu(Metadata.nameOf(changed));
    }

    private <T extends HasMetadata> Watch<T> ofThisNode(Class<T> kind) {
        return Watch.of(kind).labelled(Keys.NODE_LABEL + "=" + Names.labelValue(nodeName));
    }

    private Watch<Pod> podsOfThisNode() {
        return Watch.of(Pod.class).where("spec.nodeName", nodeName);
    }

    private Supplier<List<Pod>> podsNow(KubernetesClient client) {
        return () -> client.pods()
                .inAnyNamespace()
                .withField("spec.nodeName", nodeName)
                .list()
                .getItems();
    }
}
