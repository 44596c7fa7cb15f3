package io.harvesterhci.vgpu.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.PoolObjects;
import io.harvesterhci.vgpu.manager.StockObjects;
import io.harvesterhci.vgpu.view.Installation;
import io.harvesterhci.vgpu.view.Sight;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
    private final Map<Class<?>, List<? extends HasMetadata>> objects = new HashMap<>();
    private final Map<Class<?>, Sight.Gap> gaps = new LinkedHashMap<>();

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
        lookup.gaps.forEach((kind, gap) -> {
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
        Sight.Gap gap = want(kind, namespace, labels).gaps.get(kind);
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
        objects.put(kind, list(kind, namespace, "labelSelector", labels));
        return this;
    }

    public Lookup wantNamed(Class<? extends HasMetadata> kind, String name) throws IOException {
        objects.put(kind, list(kind, "", "fieldSelector", "metadata.name=" + name));
        return this;
    }

    /** The add-on's own parts, in whichever namespace. */
    public Installation installation() throws IOException {
        return new Installation(
                ours(Deployment.class),
                ours(DaemonSet.class),
                ours(Pod.class),
                ours(ValidatingWebhookConfiguration.class));
    }

    public List<Event> eventsAbout(ObjectName object) throws IOException {
        return list(Event.class, object.namespace(), "fieldSelector", "involvedObject.name=" + object.name());
    }

    public Sight sight() {
        return new Sight(fleet(), gaps);
    }

    public Fleet fleet() {
        return fleetOf(objects);
    }

    static Fleet fleetOf(Map<Class<?>, List<? extends HasMetadata>> objects) {
        return new Fleet(
                store(objects, VGPUNode.class),
                store(objects, SRIOVGPUDevice.class),
                store(objects, VGPUDevice.class),
                store(objects, VirtualMachine.class),
                store(objects, VirtualMachineInstance.class),
                store(objects, MigConfiguration.class),
                store(objects, Node.class),
                store(objects, KubeVirt.class),
                Store.of(List.of()),
                new StockObjects(
                        store(objects, DaemonSet.class), Store.of(List.of()), store(objects, PCIDeviceClaim.class)),
                new PoolObjects(
                        store(objects, VGPUPool.class), store(objects, VGPUCapacity.class), store(objects, Pod.class)));
    }

    static Optional<Sight.Gap> gapFor(int status) {
        return switch (status) {
            case HttpURLConnection.HTTP_FORBIDDEN -> Optional.of(Sight.Gap.FORBIDDEN);
            case HttpURLConnection.HTTP_NOT_FOUND -> Optional.of(Sight.Gap.NO_SUCH_KIND);
            default -> Optional.empty();
        };
    }

    private static <T extends HasMetadata> Store<T> store(
            Map<Class<?>, List<? extends HasMetadata>> objects, Class<T> kind) {
        return Store.of(
                objects.getOrDefault(kind, List.of()).stream().map(kind::cast).toList());
    }

    private <T extends HasMetadata> List<T> ours(Class<T> kind) throws IOException {
        return list(kind, "", "labelSelector", Installation.SELECTOR);
    }

    private <T extends HasMetadata> List<T> list(Class<T> kind, String namespace, String parameter, String selector)
            throws IOException {
        String path = Connection.pathOf(HasMetadata.getApiVersion(kind), HasMetadata.getPlural(kind), namespace, "");
        Connection.Answer answer =
                connection.send("GET", path + "?" + parameter + "=" + URLEncoder.encode(selector, UTF_8), null);
        Optional<Sight.Gap> gap = gapFor(answer.status());
        gap.ifPresent(found -> gaps.put(kind, found));
        return gap.isPresent()
                ? List.of()
                : answer.orThrow()
                        .path("items")
                        .valueStream()
                        .map(item ->
                                connection.client().getKubernetesSerialization().convertValue(item, kind))
                        .toList();
    }
}
