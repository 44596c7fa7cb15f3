package io.harvesterhci.vgpu.cli.uninstall;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.cli.handover.Installation;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughIntent;
import io.harvesterhci.vgpu.cluster.cache.ReportedVgpu;
import io.harvesterhci.vgpu.cluster.handover.HandBackHazards;
import io.harvesterhci.vgpu.cluster.handover.NodeDevices;
import io.harvesterhci.vgpu.core.gpu.type.HostInterface;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.kube.convert.Permits;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Permit;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.kubevirt.v1.KubeVirt;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the devices that outlast the add-on need of all that it has written, and so what stays. */
record DeviceNeeds(Installation installation) {
    private static final String PCIDEVICES_CHART = "harvester-pcidevices-controller";

    /** virt-handler deletes the mediated devices that have no entry, and KubeVirt starts no VM without one. */
    Set<Permit> permitsOf(PermitList list) {
        ClusterCache cluster = installation.cluster();
        Set<String> resources = new HashSet<>();
        ReportedVgpu.allIn(cluster).forEach(vgpu -> resources.add(vgpu.entry().resourceName()));
        cluster.slots().list().stream()
                .filter(slot -> slot.getSpec().enabled())
                .flatMap(slot -> Stream.ofNullable(slot.getSpec().vGPUTypeName()))
                .forEach(type -> resources.addAll(Permits.namesOf(list, ServedType.regular(type))));
        cluster.nodes()
                .list()
                .forEach(node -> resources.addAll(new NodeDevices(cluster, Metadata.nameOf(node))
                        .claimedByResource()
                        .keySet()));
        cluster.instances().list().forEach(instance -> resources.addAll(DeviceRequests.heldBy(instance)));
        return list.ours().stream()
                .filter(permit -> resources.contains(permit.resourceName()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Without the label a node loses its driver, and its vGPUs with that. */
    boolean needsDriver(Node node) {
        String name = Metadata.nameOf(node);
        return installation.cluster().gpus().list().stream()
                        .anyMatch(gpu -> gpu.getSpec().enabled()
                                && name.equals(gpu.getSpec().nodeName()))
                || !ReportedVgpu.on(installation.cluster(), List.of(name)).isEmpty();
    }

    /** pcidevices would switch MIG on under its time-sliced vGPUs. */
    boolean needsMigOff(SRIOVGPUDevice gpu) {
        return gpu.getSpec().enabled()
                && installation.cluster().layouts().get(Metadata.nameOf(gpu)).stream()
                        .noneMatch(layout -> layout.getSpec().enabled());
    }

    boolean hasPciDevicesOn(@Nullable String node) {
        ClusterCache cluster = installation.cluster();
        return Optional.ofNullable(node)
                .flatMap(cluster.nodes()::get)
                .flatMap(cluster.coexistence()::successorOn)
                .isPresent();
    }

    /** Whether pcidevices goes on with the PCIDevice and the claim of this vGPU. It does so only for vendor VFIO. */
    boolean servesByClaim(@Nullable String node, String slot) {
        ClusterCache cluster = installation.cluster();
        return node != null
                && hasPciDevicesOn(node)
                && cluster.coexistence().usesClaims()
                && ReportedVgpu.on(cluster, List.of(node)).stream()
                        .filter(vgpu -> vgpu.slotName().equals(slot))
                        .allMatch(vgpu -> HostInterface.VENDOR_VFIO
                                .code()
                                .equals(vgpu.gpu().hostInterface()));
    }

    /** Whether pcidevices could want its kinds, or one of their objects asks for a device. */
    boolean needsHarvestersKinds() {
        ClusterCache cluster = installation.cluster();

        return cluster.coexistence().isPciDevicesInstalled()
                || installation.chart().addons().stream()
                        .anyMatch(
                                addon -> PCIDEVICES_CHART.equals(addon.getSpec().chart()))
                || cluster.gpus().list().stream().anyMatch(gpu -> gpu.getSpec().enabled())
                || cluster.slots().list().stream()
                        .anyMatch(slot -> slot.getSpec().enabled())
                || cluster.layouts().list().stream()
                        .anyMatch(layout -> layout.getSpec().enabled())
                || !PassthroughIntent.allIn(cluster).isEmpty();
    }

    /** The names of the claimed PCIDevices that have an override, or are about to. */
    List<String> overrides() {
        ClusterCache cluster = installation.cluster();
        Stream<PCIDevice> pinned = cluster.coexistence().takenNodes().stream()
                .flatMap(node -> HandBackHazards.pinsOn(cluster, node).keySet().stream());
        Stream<PCIDevice> present = cluster.pciDevices().devices().list().stream()
                .filter(device -> Metadata.annotation(device, Keys.OVERRIDE_RESOURCE_ANNOTATION)
                        .isPresent())
                .filter(device -> cluster.pciDevices()
                        .claims()
                        .get(Metadata.nameOf(device))
                        .isPresent())
                .filter(device -> !device.isOfVgpu() || servesByClaim(device.nodeName(), Metadata.nameOf(device)));
        return Stream.concat(pinned, present).map(Metadata::nameOf).sorted().toList();
    }

    /** All of it, a line each. */
    List<String> inWords() {
        ClusterCache cluster = installation.cluster();
        List<String> kept = new ArrayList<>();
        for (KubeVirt kubeVirt : cluster.kubeVirt().list()) {
            permitsOf(new PermitList(kubeVirt))
                    .forEach(permit -> kept.add("The entry for " + permit.resourceName() + " in permittedHostDevices"));
        }
        cluster.nodes()
                .sortedByName()
                .filter(node -> node.getMetadata().getLabels().containsKey(Keys.DRIVER_NEEDED_LABEL))
                .filter(node -> needsDriver(node) || hasPciDevicesOn(Metadata.nameOf(node)))
                .forEach(node ->
                        kept.add("The label " + Keys.DRIVER_NEEDED_LABEL + " of Node " + Metadata.nameOf(node)));
        overrides()
                .forEach(device ->
                        kept.add("The annotation " + Keys.OVERRIDE_RESOURCE_ANNOTATION + " of PCIDevice " + device));
        cluster.gpus()
                .sortedByName()
                .filter(gpu ->
                        Metadata.annotation(gpu, Keys.SKIP_MIG_ANNOTATION).isPresent() && needsMigOff(gpu))
                .forEach(gpu -> kept.add(
                        "The annotation " + Keys.SKIP_MIG_ANNOTATION + " of SRIOVGPUDevice " + Metadata.nameOf(gpu)));
        if (needsHarvestersKinds()) {
            kept.add("The CRDs of devices.harvesterhci.io, their objects, and the devices that those ask for");
        }
        return kept;
    }
}
