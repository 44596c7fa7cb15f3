package io.harvesterhci.vgpu.cli.client;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PoolObjects;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ChartObjects;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.net.HttpURLConnection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The answers to some queries, and what they show of the cluster. */
final class Listings {
    private final Map<Query, List<? extends HasMetadata>> objects = new LinkedHashMap<>();
    private final Map<Class<?>, ClusterSnapshot.Gap> gaps = new LinkedHashMap<>();
    private Optional<String> onlyNamespace = Optional.empty();

    static Optional<ClusterSnapshot.Gap> gapFor(int status) {
        return switch (status) {
            case HttpURLConnection.HTTP_FORBIDDEN -> Optional.of(ClusterSnapshot.Gap.FORBIDDEN);
            case HttpURLConnection.HTTP_NOT_FOUND -> Optional.of(ClusterSnapshot.Gap.NO_SUCH_KIND);
            default -> Optional.empty();
        };
    }

    /** The namespace is empty for all. */
    void add(Query query, String namespace, List<? extends HasMetadata> found) {
        objects.put(query, found);
        if (!namespace.isEmpty() && query.kind() == VirtualMachine.class) {
            onlyNamespace = Optional.of(namespace);
        }
    }

    void addGap(Query query, ClusterSnapshot.Gap gap) {
        objects.put(query, List.of());
        gaps.put(query.kind(), gap);
    }

    ClusterSnapshot snapshot() {
        Optional<ChartObjects> installed = objects.keySet().containsAll(Query.INSTALLATION)
                ? Optional.of(new ChartObjects(
                        ours(Deployment.class),
                        ours(DaemonSet.class),
                        ours(Pod.class),
                        ours(ValidatingWebhookConfiguration.class),
                        ours(Addon.class)))
                : Optional.empty();
        ClusterCache cluster = new ClusterCache(
                store(VGPUNode.class),
                store(SRIOVGPUDevice.class),
                store(VGPUDevice.class),
                store(VirtualMachine.class),
                store(VirtualMachineInstance.class),
                store(MigConfiguration.class),
                store(Node.class),
                store(KubeVirt.class),
                Store.of(installed.map(ChartObjects::agentPods).orElse(List.of())),
                new PciDevicesObjects(
                        store(DaemonSet.class),
                        store(PCIDevice.class),
                        store(PCIDeviceClaim.class),
                        store(USBDevice.class),
                        store(USBDeviceClaim.class),
                        store(SRIOVNetworkDevice.class)),
                new PoolObjects(store(VGPUPool.class), store(VGPUCapacity.class), store(Pod.class), null));
        return new ClusterSnapshot(
                cluster,
                Collections.unmodifiableMap(gaps),
                installed,
                store(Event.class).list(),
                onlyNamespace);
    }

    private <T extends HasMetadata> List<T> ours(Class<T> kind) {
        return found(kind, true);
    }

    private <T extends HasMetadata> Store<T> store(Class<T> kind) {
        return Store.of(found(kind, false));
    }

    private <T extends HasMetadata> List<T> found(Class<T> kind, boolean ours) {
        return objects.entrySet().stream()
                .filter(answer ->
                        answer.getKey().kind() == kind && Query.INSTALLATION.contains(answer.getKey()) == ours)
                .flatMap(answer -> answer.getValue().stream())
                .map(kind::cast)
                .toList();
    }
}
