package io.harvesterhci.vgpu.lab.kubevirt;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code NODES_DIR LAUNCHER_UID}: runs the controllers on one thread, over watched objects. */
public final class StandIn implements Api {
    /** Where a lab node has its simulated sysfs. */
    static final String NODE_SYSFS = "/run/gpu-host/sys";

    private static final Logger LOG = LoggerFactory.getLogger(StandIn.class);
    private static final Duration HEARTBEAT = Duration.ofMinutes(1);
    private static final Duration TICK = Duration.ofMillis(500);

    private final KubernetesClient client = new KubernetesClientBuilder().build();
    private final Semaphore changes = new Semaphore(0);
    private final SharedIndexInformer<GenericKubernetesResource> kubeVirts = watch("KubeVirt");
    private final SharedIndexInformer<GenericKubernetesResource> vms = watch("VirtualMachine");
    private final SharedIndexInformer<GenericKubernetesResource> instances = watch("VirtualMachineInstance");
    private final SharedIndexInformer<Pod> pods =
            client.pods().inAnyNamespace().withLabel(LauncherPod.CREATED_BY).inform(wakeUp());

    private final SharedIndexInformer<Node> nodeObjects = client.nodes().inform();

    private StandIn() {}

    public static void main(String[] arguments) throws InterruptedException, IOException {
        new StandIn().run(Path.of(arguments[0]), Integer.parseInt(arguments[1]));
    }

    @Override
    public void create(ObjectNode object) {
        client.resource(Json.to(object, HasMetadata.class)).create();
    }

    @Override
    public void update(ObjectNode object) {
        HasMetadata changed = Json.to(object, HasMetadata.class);
        // In KubeVirt an instance's status is no subresource.
        if (changed.getKind().equals("VirtualMachine")) {
            client.resource(changed).updateStatus();
        } else {
            client.resource(changed).update();
        }
    }

    @Override
    public void delete(ObjectNode object) {
        HasMetadata gone = Json.to(object, HasMetadata.class);
        client.resource(gone)
                .lockResourceVersion(gone.getMetadata().getResourceVersion())
                .delete();
    }

    private void run(Path nodes, int launcherUid) throws InterruptedException, IOException {
        InstantSource clock = InstantSource.system();
        VmController vmController = new VmController(this, this::instancetype, clock);
        InstanceController instanceController = new InstanceController(this, new LauncherPod(launcherUid), clock);
        KubeVirtSettings swept = null;
        Instant nextHeartbeat = clock.instant();
        LOG.info("Started");
        while (true) {
            KubeVirtSettings settings = new KubeVirtSettings(all(kubeVirts)
                    .findFirst()
                    .map(kubeVirt -> kubeVirt.at("/spec/configuration"))
                    .orElse(JsonNodeFactory.instance.missingNode()));
            if (!settings.equals(swept) || clock.instant().isAfter(nextHeartbeat)) {
                sweep(nodes, settings);
                swept = settings;
                nextHeartbeat = clock.instant().plus(HEARTBEAT);
            }
            nodeObjects.getStore().list().forEach(node -> attempt(() -> offerDevices(node)));
            Map<String, ObjectNode> byName = all(instances).collect(toMap(StandIn::key, instance -> instance));
            Map<String, ObjectNode> podsByOwner = all(pods)
                    .collect(toMap(
                            pod -> pod.at("/metadata/labels")
                                    .path(LauncherPod.CREATED_BY)
                                    .asText(),
                            pod -> pod,
                            (one, other) -> one));
            all(vms).forEach(vm -> attempt(() -> vmController.reconcile(vm, byName.get(key(vm)))));
            byName.values()
                    .forEach(instance -> attempt(() ->
                            instanceController.reconcile(instance, podsByOwner.get(Json.uid(instance)), settings)));
            if (changes.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS)) {
                changes.drainPermits();
            }
        }
    }

    /** A Node that has registered again has lost what virt-handler's plugins and a real disk would give it. */
    private void offerDevices(Node node) {
        if (!node.getStatus().getCapacity().containsKey("devices.kubevirt.io/kvm")) {
            client.resource(node).subresource("status").patch(PatchContext.of(PatchType.JSON_MERGE), """
            {"status": {"capacity": {"devices.kubevirt.io/kvm": "1k", "devices.kubevirt.io/tun": "1k",
             "devices.kubevirt.io/vhost-net": "1k", "ephemeral-storage": "100Gi"}}}
            """);
        }
    }

    /** A node that shows a captured tree has no simulator, and is left alone. */
    private static void sweep(Path nodes, KubeVirtSettings settings) throws IOException {
        try (Stream<Path> directories = Files.list(nodes)) {
            directories
                    .map(node -> node.resolve("root" + NODE_SYSFS))
                    .filter(sysfs -> Files.exists(sysfs.resolve("control")))
                    .forEach(sysfs -> MdevSweep.run(sysfs, settings));
        }
    }

    private static void attempt(Runnable work) {
        try {
            work.run();
        } catch (KubernetesClientException e) {
            // Conflicts and missing objects come from a stale cache, and the next round sees the change.
            if (e.getCode() != 409 && e.getCode() != 404) {
                LOG.warn(e.getMessage());
            }
        }
    }

    private static String key(JsonNode object) {
        return Json.namespace(object) + "/" + Json.name(object);
    }

    private static Stream<ObjectNode> all(SharedIndexInformer<? extends HasMetadata> informer) {
        return informer.getStore().list().stream().map(Json::of);
    }

    private JsonNode instancetype(String namespace, String name) {
        String kind = namespace.isEmpty() ? "VirtualMachineClusterInstancetype" : "VirtualMachineInstancetype";
        GenericKubernetesResource found = client.genericKubernetesResources(
                        definitionOf("instancetype.kubevirt.io", "v1beta1", kind, !namespace.isEmpty()))
                .inNamespace(namespace)
                .withName(name)
                .get();
        return found == null ? JsonNodeFactory.instance.missingNode() : Json.of(found);
    }

    private SharedIndexInformer<GenericKubernetesResource> watch(String kind) {
        return client.genericKubernetesResources(definitionOf("kubevirt.io", "v1", kind, true))
                .inAnyNamespace()
                .inform(wakeUp());
    }

    private static ResourceDefinitionContext definitionOf(
            String group, String version, String kind, boolean namespaced) {
        return new ResourceDefinitionContext.Builder()
                .withGroup(group)
                .withVersion(version)
                .withKind(kind)
                .withNamespaced(namespaced)
                .build();
    }

    private ResourceEventHandler<HasMetadata> wakeUp() {
        return new ResourceEventHandler<>() {
            @Override
            public void onAdd(HasMetadata added) {
                changes.release();
            }

            @Override
            public void onUpdate(HasMetadata before, HasMetadata after) {
                changes.release();
            }

            @Override
            public void onDelete(HasMetadata deleted, boolean finalStateUnknown) {
                changes.release();
            }
        };
    }
}
