package io.harvesterhci.vgpu.cli.client;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ChartObjects;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The objects of one kind that a list or a watch asks for.
 *
 * @param labels a label selector, or empty
 * @param fields the values that these fields must have
 */
record Query(Class<? extends HasMetadata> kind, String labels, Map<String, String> fields) {
    /** The add-on's own parts, in whichever namespace. */
    static final List<Query> INSTALLATION = List.of(
            ours(Deployment.class),
            ours(DaemonSet.class),
            ours(Pod.class),
            ours(ValidatingWebhookConfiguration.class),
            all(Addon.class));

    /** The devices, and what tells whether pcidevices serves them. */
    static final List<Query> DEVICES = Stream.concat(
                    ClusterDevices.KINDS.stream().map(Query::all),
                    Stream.of(new Query(DaemonSet.class, PciDevicesDaemonSet.SELECTOR, Map.of())))
            .toList();

    /** What the findings read beside the overview's kinds and the VMs. */
    static final List<Query> INPUTS = Stream.of(
                    List.of(all(Node.class), all(KubeVirt.class), all(MigConfiguration.class), all(VGPUDevice.class)),
                    INSTALLATION,
                    DEVICES)
            .flatMap(List::stream)
            .toList();

    /** The VMs, and what explains why they wait. A tenant may ask for it in a namespace. */
    static final List<Query> VMS = List.of(
            all(VirtualMachine.class),
            all(VirtualMachineInstance.class),
            new Query(Pod.class, Launchers.SELECTOR, Map.of("status.phase", "Pending")),
            new Query(Event.class, "", Map.of("source", "harvester-vgpu-manager")));

    static Query all(Class<? extends HasMetadata> kind) {
        return new Query(kind, "", Map.of());
    }

    /** The namespace is empty for all. */
    FilterWatchListDeletable<? extends HasMetadata, ? extends KubernetesResourceList<?>, ?> select(
            KubernetesClient client, String namespace) {
        var objects = client.resources(kind);
        var selected =
                (namespace.isEmpty() ? objects.inAnyNamespace() : objects.inNamespace(namespace)).withFields(fields);
        return labels.isEmpty() ? selected : selected.withLabelSelector(labels);
    }

    private static Query ours(Class<? extends HasMetadata> kind) {
        return new Query(kind, ChartObjects.SELECTOR, Map.of());
    }
}
