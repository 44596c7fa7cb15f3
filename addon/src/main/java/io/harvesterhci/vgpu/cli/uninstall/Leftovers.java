package io.harvesterhci.vgpu.cli.uninstall;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.ScanNode;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cli.handover.Installation;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.handover.HandBackHazards;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.kube.convert.PodMetadata;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.kube.runtime.CrdInstaller;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** All that the add-on leaves in a cluster once its release has gone, and the writes that take it away. */
public final class Leftovers {
    private static final String LEASE = "harvester-vgpu-manager";

    private final ClusterCache cluster;
    private final DeviceNeeds needs;
    private final boolean hasPciDevices;
    private final List<Pod> launchers;
    private final List<Lease> leases;
    private final Set<Class<?>> missingKinds = new HashSet<>();

    Leftovers(Connection connection, Installation installation) throws IOException {
        cluster = installation.cluster();
        needs = new DeviceNeeds(installation);
        hasPciDevices = cluster.nodes().list().stream().anyMatch(node -> needs.hasPciDevicesOn(Metadata.nameOf(node)));
        launchers = Installation.pods(connection, Launchers.SELECTOR);
        leases = connection.read(client -> client.leases()
                .inAnyNamespace()
                .withField("metadata.name", LEASE)
                .list()
                .getItems());
        ClusterSnapshot others = new SnapshotLoader(connection)
                .want(List.of(VGPUCapacity.class, ScanNode.class))
                .snapshot();
        Stream.of(installation.snapshot(), others)
                .forEach(read -> read.gaps().forEach((kind, gap) -> {
                    if (gap == ClusterSnapshot.Gap.NO_SUCH_KIND) {
                        missingKinds.add(kind);
                    }
                }));
    }

    /**
     * In an order that may be broken off anywhere. Names are pinned before pcidevices is let in, VMs are edited while
     * its validator still finds their PCIDevices, and the reports, by which the rest is judged, go last.
     */
    public List<Removal> removals() {
        return Stream.of(
                        pins(),
                        ofVms(),
                        ofVgpuClaims(),
                        ofDeviceObjects(),
                        ofPermits(),
                        cluster.nodes().sortedByName().flatMap(this::ofNode),
                        ofAffinity(),
                        leases.stream().map(Removal::deleting),
                        ofCrds())
                .flatMap(removals -> removals)
                .toList();
    }

    /** What stays because existing devices need it, a line each. */
    public List<String> kept() {
        return needs.inWords();
    }

    private Stream<Removal> pins() {
        return cluster.coexistence().takenNodes().stream()
                .flatMap(node -> HandBackHazards.pinsOn(cluster, node).entrySet().stream())
                .flatMap(pin -> Removal.patching(pin.getKey(), pin.getValue()));
    }

    /** A VM's preferences are its owner's words, and only their copies on its pod are ours. */
    private Stream<Removal> ofVms() {
        List<String> theirs = PodMetadata.PREFERENCE_ANNOTATIONS;
        Stream<MetadataSweep> pods = launchers.stream()
                .map(pod -> new MetadataSweep(pod)
                        .fromList("/spec", "schedulingGates", pod.getSpec().getSchedulingGates(), PodMetadata.GATE));
        Stream<MetadataSweep> instances = cluster.instances().list().stream()
                .map(instance -> new MetadataSweep(instance, Patches.empty(), theirs)
                        .finalizerIf(!hasPciDevices, PciDevicesDaemonSet.INSTANCE_FINALIZER));
        Stream<MetadataSweep> vms = cluster.vms().list().stream()
                .map(vm -> new MetadataSweep(vm, Patches.empty(), theirs)
                        .annotationIf(!hasPciDevices, Keys.ALLOCATION_ANNOTATION));
        return Stream.of(pods, instances, vms).flatMap(sweeps -> sweeps).flatMap(MetadataSweep::removal);
    }

    /** Only pcidevices may delete a claim that a VGPUDevice owns, and only its pod on that node releases one. */
    private Stream<Removal> ofVgpuClaims() {
        return cluster.pciDevices().claims().sortedByName().filter(this::goes).flatMap(claim -> {
            ObjectNode patch = Patches.toDisown(claim, VGPUDevice.class).orElseGet(Patches::empty);
            return Stream.concat(
                    new MetadataSweep(claim, patch, List.of())
                            .finalizerIf(!needs.hasPciDevicesOn(claim.getSpec().nodeName()), PCIDeviceClaim.FINALIZER)
                            .removal(),
                    deleting(claim));
        });
    }

    private boolean goes(PCIDeviceClaim claim) {
        return !claim.asksForPassthrough()
                && !needs.servesByClaim(claim.getSpec().nodeName(), Metadata.nameOf(claim));
    }

    private Stream<Removal> ofDeviceObjects() {
        PciDevicesObjects objects = cluster.pciDevices();
        Stream<MetadataSweep> claims = objects.claims()
                .sortedByName()
                .filter(claim -> !goes(claim))
                .map(claim -> new MetadataSweep(claim)
                        .finalizerIf(!needs.hasPciDevicesOn(claim.getSpec().nodeName()), PCIDeviceClaim.FINALIZER));
        Stream<MetadataSweep> usbClaims = objects.usbClaims()
                .sortedByName()
                .map(claim -> new MetadataSweep(claim)
                        .finalizerIf(!needs.hasPciDevicesOn(claim.nodeName()), USBDeviceClaim.FINALIZER));
        Stream<MetadataSweep> gpus = cluster.gpus()
                .sortedByName()
                .map(gpu -> new MetadataSweep(gpu).annotationIf(!needs.needsMigOff(gpu), Keys.SKIP_MIG_ANNOTATION));
        Stream<MetadataSweep> others = Stream.of(
                        cluster.slots(), cluster.layouts(), objects.usbDevices(), objects.nics())
                .flatMap(store -> store.list().stream().map(MetadataSweep::new));
        return Stream.concat(
                Stream.of(claims, usbClaims, gpus, others)
                        .flatMap(sweeps -> sweeps)
                        .flatMap(MetadataSweep::removal),
                objects.devices().sortedByName().flatMap(this::ofPciDevice));
    }

    private Stream<Removal> ofPciDevice(PCIDevice device) {
        String name = Metadata.nameOf(device);
        boolean isClaimed = cluster.pciDevices()
                .claims()
                .get(name)
                .filter(claim -> !goes(claim))
                .isPresent();
        Predicate<String> has = key -> Metadata.annotation(device, key).isPresent();
        boolean standsForVgpu = has.test(Keys.PLACEHOLDER_ANNOTATION)
                || (device.isOfVgpu() && has.test(Keys.OVERRIDE_RESOURCE_ANNOTATION));
        if (standsForVgpu && !isClaimed && !needs.servesByClaim(device.nodeName(), name)) {
            return deleting(device);
        }
        return new MetadataSweep(device)
                .annotationIf(
                        !isClaimed && has.test(Keys.POOLED_RESOURCE_ANNOTATION), Keys.OVERRIDE_RESOURCE_ANNOTATION)
                .removal();
    }

    /** The entries that stay lose their record in the same write, and so become the administrator's. */
    private Stream<Removal> ofPermits() {
        return cluster.kubeVirt().list().stream().flatMap(kubeVirt -> {
            PermitList list = new PermitList(kubeVirt);
            ObjectNode patch = list.patchToPermit(needs.permitsOf(list)).orElseGet(Patches::empty);
            return new MetadataSweep(kubeVirt, patch, List.of()).removal();
        });
    }

    private Stream<Removal> ofNode(Node node) {
        boolean dropsDriver =
                Metadata.annotation(node, Keys.DRIVER_LABEL_OWNED_ANNOTATION).isPresent()
                        && !needs.needsDriver(node)
                        && !needs.hasPciDevicesOn(Metadata.nameOf(node));
        Stream<Removal> metadata = new MetadataSweep(node)
                .labelIf(dropsDriver, Keys.DRIVER_NEEDED_LABEL)
                .finalizerIf(!hasPciDevices, PciDevicesDaemonSet.NODE_FINALIZER)
                .removal();
        NodeStatus status = requireNonNullElse(node.getStatus(), new NodeStatus());
        ObjectNode amounts = Patches.empty();
        for (String resource : NodeResources.allNames()) {
            if (status.getCapacity().containsKey(resource)
                    || status.getAllocatable().containsKey(resource)) {
                amounts.withObject("/status/capacity").putNull(resource);
                amounts.withObject("/status/allocatable").putNull(resource);
            }
        }
        return amounts.isEmpty()
                ? metadata
                : Stream.concat(metadata, Stream.of(new Removal(Removal.Verb.PATCH_STATUS, node, amounts)));
    }

    private Stream<Removal> ofAffinity() {
        return cluster.pciDevices().daemonSets().list().stream()
                .flatMap(daemonSet -> new PciDevicesDaemonSet(daemonSet)
                        .patchOntoOurNodes().stream().flatMap(patch -> Removal.patching(daemonSet, patch)));
    }

    private Stream<Removal> ofCrds() {
        boolean keepsHarvesters = needs.needsHarvestersKinds();
        return CrdInstaller.kinds(true).stream()
                .filter(kind -> CrdInstaller.OWN_KINDS.contains(kind) || !keepsHarvesters)
                .filter(kind -> !missingKinds.contains(kind))
                .sorted(Comparator.comparing(kind -> kind == VGPUNode.class))
                .map(kind -> new CustomResourceDefinitionBuilder()
                        .withNewMetadata()
                        .withName(HasMetadata.getFullResourceName(kind))
                        .endMetadata()
                        .build())
                .map(Removal::deleting);
    }

    private static Stream<Removal> deleting(HasMetadata object) {
        return object.isMarkedForDeletion() ? Stream.empty() : Stream.of(Removal.deleting(object));
    }
}
