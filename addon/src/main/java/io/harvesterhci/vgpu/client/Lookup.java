package io.harvesterhci.vgpu.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.view.Sight;
import io.kubevirt.v1.KubeVirt;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Lists what one command or one form needs, once, and notes what the user may not see. */
public final class Lookup {
    /** What an overview is made of. The chart's viewer role has these. */
    public static final List<Class<? extends HasMetadata>> OVERVIEW =
            List.of(VGPUNode.class, SRIOVGPUDevice.class, VGPUPool.class, VGPUCapacity.class);

    /** What tells which types fit where. */
    public static final List<Class<? extends HasMetadata>> CARDS =
            List.of(VGPUNode.class, SRIOVGPUDevice.class, VGPUDevice.class, MigConfiguration.class);

    private final Connection connection;
    private final Listings listings = new Listings();

    public Lookup(Connection connection) {
        this.connection = connection;
    }

    /** What the manager plans with. What is forbidden and not vital is left out, with a warning. */
    public static Fleet forPlan(Connection connection, Consumer<String> warnings) throws IOException {
        Lookup lookup = new Lookup(connection)
                .require(CARDS)
                .require(List.of(Node.class, VGPUPool.class))
                .want(List.of(KubeVirt.class, PCIDeviceClaim.class, Pod.class))
                .want(DaemonSet.class, "", Stock.SELECTOR);
        lookup.sight().gaps().forEach((kind, gap) -> {
            if (gap == Sight.Gap.FORBIDDEN) {
                warnings.accept("you may not list " + HasMetadata.getPlural(kind) + ", so the plan leaves them out");
            }
        });
        return lookup.fleet();
    }

    /** Fails if the user cannot list one of them. */
    public Lookup require(List<Class<? extends HasMetadata>> kinds) throws IOException {
        for (Class<? extends HasMetadata> kind : kinds) {
            require(kind, "", "");
        }
        return this;
    }

    /** Namespace and label selector are empty for all. */
    public Lookup require(Class<? extends HasMetadata> kind, String namespace, String labels) throws IOException {
        Sight.Gap gap = want(kind, namespace, labels).sight().gaps().get(kind);
        if (gap != null) {
            throw new IOException(gap.explain(kind) + (namespace.isEmpty() ? "" : " in namespace " + namespace));
        }
        return this;
    }

    public Lookup want(List<Class<? extends HasMetadata>> kinds) throws IOException {
        for (Class<? extends HasMetadata> kind : kinds) {
            want(kind, "", "");
        }
        return this;
    }

    public Lookup want(Class<? extends HasMetadata> kind, String namespace, String labels) throws IOException {
        list(new Query(kind, labels, ""), namespace);
        return this;
    }

    public Lookup wantNamed(Class<? extends HasMetadata> kind, String name) throws IOException {
        list(new Query(kind, "", "metadata.name=" + name), "");
        return this;
    }

    /** The add-on's own parts, by which a node's report is known to be stale. */
    public Lookup wantInstallation() throws IOException {
        for (Query query : Query.INSTALLATION) {
            list(query, "");
        }
        return this;
    }

    /** All that the findings read beside the {@link #OVERVIEW}, with the VMs that the user may see. */
    public Lookup wantDiagnosis() throws IOException {
        for (Query query : Query.SURROUNDINGS) {
            list(query, "");
        }
        return wantVms(List.of("", connection.namespace()));
    }

    /** Of the first of these namespaces in which the user may look. An empty one stands for all. */
    public Lookup wantVms(List<String> namespaces) throws IOException {
        for (Query query : Query.VMS) {
            list(query, namespaces.toArray(String[]::new));
        }
        return this;
    }

    public Sight sight() {
        return listings.sight();
    }

    public Fleet fleet() {
        return sight().fleet();
    }

    private void list(Query query, String... namespaces) throws IOException {
        Class<? extends HasMetadata> kind = query.kind();
        Sight.Gap gap = Sight.Gap.FORBIDDEN;
        for (String namespace : namespaces) {
            Connection.Answer answer = connection.send(
                    "GET",
                    Connection.pathOf(HasMetadata.getApiVersion(kind), HasMetadata.getPlural(kind), namespace, "")
                            + "?labelSelector=" + URLEncoder.encode(query.labels(), UTF_8)
                            + "&fieldSelector=" + URLEncoder.encode(query.fields(), UTF_8),
                    null);
            Optional<Sight.Gap> refusal = Listings.gapFor(answer.status());
            if (refusal.isEmpty()) {
                listings.add(
                        query,
                        namespace,
                        answer.orThrow()
                                .path("items")
                                .valueStream()
                                .map(item -> connection
                                        .client()
                                        .getKubernetesSerialization()
                                        .convertValue(item, kind))
                                .toList());
                return;
            }
            gap = refusal.get();
        }
        listings.addGap(query, gap);
    }
}
