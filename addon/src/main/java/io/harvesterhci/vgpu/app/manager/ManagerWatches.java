package io.harvesterhci.vgpu.app.manager;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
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
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.kube.runtime.Controllers;
import io.harvesterhci.vgpu.kube.runtime.OptionalWatch;
import io.harvesterhci.vgpu.kube.runtime.Pacing;
import io.harvesterhci.vgpu.kube.runtime.PassReconciler;
import io.harvesterhci.vgpu.kube.runtime.PassTrigger;
import io.harvesterhci.vgpu.kube.runtime.PodSummaries;
import io.harvesterhci.vgpu.kube.runtime.Watch;
import io.harvesterhci.vgpu.kube.scheduling.VolumeRules;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.manager.Manager;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What the manager watches, and which changes start which pass. Each kind has one watch, which one controller runs and
 * all read. With two, a pass could be started by one of them and read the other too early.
 */
final class ManagerWatches {
    private static final String AGENTS = "app.kubernetes.io/name=harvester-vgpu,app.kubernetes.io/component=agent";

    final PassTrigger<KubeVirt> permitTrigger;
    final PassTrigger<KubeVirt> vmTrigger;
    final PassTrigger<KubeVirt> pciDevicesTrigger;
    final PassTrigger<KubeVirt> poolTrigger;

    final Watch<VGPUNode> reports = Watch.of(VGPUNode.class);
    final Watch<SRIOVGPUDevice> gpus = Watch.of(SRIOVGPUDevice.class);
    final Watch<VGPUDevice> slots = Watch.of(VGPUDevice.class);
    private final Watch<VirtualMachine> vms = Watch.of(VirtualMachine.class);
    private final Watch<VirtualMachineInstance> instances = Watch.of(VirtualMachineInstance.class);
    private final Watch<MigConfiguration> layouts = Watch.of(MigConfiguration.class);
    // NodeController watches them too, but a reconciler hears nothing of the deletion of its own objects.
    private final Watch<Node> nodes = Watch.of(Node.class);
    private final Watch<Pod> agents = Watch.of(Pod.class).labelled(AGENTS);
    private final Watch<DaemonSet> daemonSets = Watch.of(DaemonSet.class).labelled(PciDevicesDaemonSet.SELECTOR);
    private final Watch<VGPUPool> pools = Watch.of(VGPUPool.class);
    private final Watch<VGPUCapacity> capacities = Watch.of(VGPUCapacity.class);
    private final Watch<Pod> pods = Watch.of(Pod.class).keptIn(new PodSummaries());
    private final Watch<PersistentVolumeClaim> claims = Watch.of(PersistentVolumeClaim.class);
    private final Watch<PersistentVolume> volumes = Watch.of(PersistentVolume.class);
    private final Watch<StorageClass> storageClasses = Watch.of(StorageClass.class);
    private final Watch<CSINode> csiNodes = Watch.of(CSINode.class);
    private final List<OptionalWatch<?>> optional = new ArrayList<>();

    ManagerWatches(ObjectName kubeVirt, String ownNamespace) {
        permitTrigger = new PassTrigger<>(Watch.of(KubeVirt.class).named(kubeVirt));
        vmTrigger = new PassTrigger<>(Watch.of(KubeVirt.class).named(kubeVirt));
        pciDevicesTrigger = new PassTrigger<>(Watch.of(KubeVirt.class).named(kubeVirt));
        poolTrigger = new PassTrigger<>(Watch.of(KubeVirt.class).named(kubeVirt));

        // A change starts the pass of the controller that runs the watch, and these too.
        reports.onChange(any -> fire(permitTrigger, vmTrigger, pciDevicesTrigger, poolTrigger));
        gpus.onChange(any -> fire(permitTrigger, pciDevicesTrigger, poolTrigger));
        slots.onChange(any -> fire(permitTrigger, vmTrigger, pciDevicesTrigger, poolTrigger));
        vms.onChange(any -> fire(permitTrigger, poolTrigger));
        instances.onChange(any -> fire(permitTrigger, pciDevicesTrigger, poolTrigger));
        layouts.onChange(any -> fire(poolTrigger));
        nodes.onChange(any -> fire(permitTrigger, vmTrigger, poolTrigger));
        agents.in(ownNamespace).onChange(any -> fire(permitTrigger, poolTrigger));
        daemonSets.onChange(any -> fire(permitTrigger, vmTrigger, poolTrigger));
        pools.onChange(any -> fire(permitTrigger));
        pods.triggeringOnlyFor(pod -> Launchers.missingDevice(pod).isPresent()
                || Launchers.resourcesOf(pod).anyMatch(name -> name.startsWith("nvidia.com/")));
    }

    List<PassReconciler<?>> controllersFor(Manager manager) {
        return List.of(
                new NodeController(this, manager),
                new ClusterController(
                        "permits", permitTrigger, Pacing.background(), List.of(), manager::reconcilePermits),
                new ClusterController(
                        "vms", vmTrigger, Pacing.background(), List.of(vms, instances), manager::reconcileVms),
                new ClusterController(
                        "pcidevices",
                        pciDevicesTrigger,
                        Pacing.background(),
                        List.of(layouts, nodes, agents, daemonSets),
                        any -> manager.reconcilePciDevices()),
                new ClusterController(
                        "pools",
                        poolTrigger,
                        Pacing.urgent(),
                        List.of(pools, capacities, pods, claims, volumes, storageClasses, csiNodes),
                        any -> manager.reconcilePools()));
    }

    Store<KubeVirt> kubeVirt() {
        return permitTrigger.primaries();
    }

    /** Starts the watches of the kinds that only Harvester has. The controllers fill the other stores. */
    ClusterCache openCache(Controllers controllers) throws InterruptedException {
        return new ClusterCache(
                reports,
                gpus,
                slots,
                vms,
                instances,
                layouts,
                nodes,
                kubeVirt(),
                agents,
                new PciDevicesObjects(
                        daemonSets,
                        watchIfInstalled(controllers, PCIDevice.class),
                        watchIfInstalled(controllers, PCIDeviceClaim.class),
                        watchIfInstalled(controllers, USBDevice.class),
                        watchIfInstalled(controllers, USBDeviceClaim.class),
                        watchIfInstalled(controllers, SRIOVNetworkDevice.class),
                        watchIfInstalled(controllers, ScanNode.class)),
                new PoolObjects(
                        pools, capacities, pods, new VolumeRules.Storage(claims, volumes, storageClasses, csiNodes)));
    }

    /** Whether the CRD of one of those kinds is missing. */
    boolean lacksAKind() {
        return !optional.stream().allMatch(OptionalWatch::isWatching);
    }

    private <T extends HasMetadata> Store<T> watchIfInstalled(Controllers controllers, Class<T> kind)
            throws InterruptedException {
        OptionalWatch<T> watch = new OptionalWatch<>(
                controllers.client(), kind, () -> fire(permitTrigger, vmTrigger, pciDevicesTrigger, poolTrigger));
        optional.add(watch);
        controllers.retry("watch " + HasMetadata.getFullResourceName(kind), watch::start);
        return watch;
    }

    private static void fire(PassTrigger<?>... triggers) {
        Arrays.stream(triggers).forEach(PassTrigger::fire);
    }
}
