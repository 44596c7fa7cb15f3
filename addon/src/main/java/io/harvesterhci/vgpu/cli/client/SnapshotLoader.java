package io.harvesterhci.vgpu.cli.client;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.kubevirt.v1.KubeVirt;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Lists what one command or one form needs, once, and notes what the user may not see. */
public final class SnapshotLoader {
    /** What an overview is made of. The chart's viewer role has these. */
    public static final List<Class<? extends HasMetadata>> OVERVIEW =
            List.of(VGPUNode.class, SRIOVGPUDevice.class, VGPUPool.class, VGPUCapacity.class);

    /** What tells which types fit where. */
    public static final List<Class<? extends HasMetadata>> GPUS =
            List.of(VGPUNode.class, SRIOVGPUDevice.class, VGPUDevice.class, MigConfiguration.class);

    private final Connection connection;
    private final Listings listings = new Listings();

    public SnapshotLoader(Connection connection) {
        this.connection = connection;
    }

    /** What the manager plans with. What is forbidden and not vital is left out, with a warning. */
    public static ClusterCache forPlan(Connection connection, Consumer<String> warnings) throws IOException {
        SnapshotLoader loader = new SnapshotLoader(connection)
                .require(GPUS)
                .require(List.of(Node.class, VGPUPool.class))
                .want(List.of(KubeVirt.class, PCIDeviceClaim.class, Pod.class))
                .want(DaemonSet.class, "", PciDevicesDaemonSet.SELECTOR);
        loader.snapshot().gaps().forEach((kind, gap) -> {
            if (gap == ClusterSnapshot.Gap.FORBIDDEN) {
                warnings.accept("you may not list " + HasMetadata.getPlural(kind) + ", so the plan leaves them out");
            }
        });
        return loader.cluster();
    }

    /** Fails if the user cannot list one of them. */
    public SnapshotLoader require(List<Class<? extends HasMetadata>> kinds) throws IOException {
        for (Class<? extends HasMetadata> kind : kinds) {
            require(kind, "", "");
        }
        return this;
    }

    /** Namespace and label selector are empty for all. */
    public SnapshotLoader require(Class<? extends HasMetadata> kind, String namespace, String labels)
            throws IOException {
        ClusterSnapshot.Gap gap =
                want(kind, namespace, labels).snapshot().gaps().get(kind);
        if (gap != null) {
            throw new IOException(gap.explain(kind) + (namespace.isEmpty() ? "" : " in namespace " + namespace));
        }
        return this;
    }

    public SnapshotLoader want(List<Class<? extends HasMetadata>> kinds) throws IOException {
        return list(kinds.stream().map(Query::all).toList(), "");
    }

    public SnapshotLoader want(Class<? extends HasMetadata> kind, String namespace, String labels) throws IOException {
        return list(List.of(new Query(kind, labels, Map.of())), namespace);
    }

    public SnapshotLoader wantNamed(Class<? extends HasMetadata> kind, String name) throws IOException {
        return list(List.of(new Query(kind, "", Map.of("metadata.name", name))), "");
    }

    /** The add-on's own parts, by which a node's report is known to be stale. */
    public SnapshotLoader wantInstallation() throws IOException {
        return list(Query.INSTALLATION, "");
    }

    /** All that the findings read beside the {@link #OVERVIEW}, with the VMs that the user may see. */
    public SnapshotLoader wantDiagnosis() throws IOException {
        return list(Query.INPUTS, "").list(Query.VMS, "", connection.namespace());
    }

    /** What {@link ClusterDevices} reads beside the reports, the Nodes and the VMs. */
    public SnapshotLoader wantDevices() throws IOException {
        return list(Query.DEVICES, "");
    }

    public SnapshotLoader wantVms(String namespace) throws IOException {
        return list(Query.VMS, namespace);
    }

    public ClusterSnapshot snapshot() {
        return listings.snapshot();
    }

    public ClusterCache cluster() {
        return snapshot().cluster();
    }

    /** In the first of these namespaces in which the user may look. An empty one stands for all. */
    private SnapshotLoader list(List<Query> queries, String... namespaces) throws IOException {
        for (Query query : queries) {
            list(query, namespaces);
        }
        return this;
    }

    private void list(Query query, String... namespaces) throws IOException {
        ClusterSnapshot.Gap gap = ClusterSnapshot.Gap.FORBIDDEN;
        for (String namespace : namespaces) {
            try {
                var found = connection.read(
                        client -> query.select(client, namespace).list());
                listings.add(query, namespace, found.getItems());
                return;
            } catch (RefusedException e) {
                gap = Listings.gapFor(e.code()).orElseThrow(() -> e);
            }
        }
        listings.addGap(query, gap);
    }
}
