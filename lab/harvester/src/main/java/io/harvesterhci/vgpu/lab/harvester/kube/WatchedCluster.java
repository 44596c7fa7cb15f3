package io.harvesterhci.vgpu.lab.harvester.kube;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Watches some kinds, and writes objects. */
public final class WatchedCluster implements Cluster {
    private final KubernetesClient client;
    private final Semaphore changes = new Semaphore(0);
    private final Map<Kind, SharedIndexInformer<GenericKubernetesResource>> informers = new EnumMap<>(Kind.class);

    public WatchedCluster(KubernetesClient client, List<Kind> kinds) {
        this.client = client;
        for (Kind kind : kinds) {
            var resources = client.genericKubernetesResources(kind.definition());
            informers.put(kind, resources.inAnyNamespace().inform(new WakeUp()));
        }
    }

    @Override
    public List<ObjectNode> all(Kind kind) {
        return informer(kind).getStore().list().stream()
                .map(each -> json(kind, each))
                .toList();
    }

    @Override
    public Optional<ObjectNode> find(Kind kind, String key) {
        return Optional.ofNullable(informer(kind).getStore().getByKey(key)).map(found -> json(kind, found));
    }

    /** Waits at most this long, and returns whether a watched object has changed since the last call. */
    public boolean awaitChange(Duration limit) throws InterruptedException {
        boolean changed = changes.tryAcquire(limit.toMillis(), TimeUnit.MILLISECONDS);
        return changes.drainPermits() > 0 || changed;
    }

    @Override
    public ObjectNode create(ObjectNode object) {
        return Json.of(resource(object).create());
    }

    @Override
    public ObjectNode update(ObjectNode object) {
        return Json.of(resource(object).update());
    }

    @Override
    public ObjectNode updateStatus(ObjectNode object) {
        return Json.of(resource(object).updateStatus());
    }

    /** Merges into the metadata, whatever has changed since the object was read. */
    public void mergeMetadata(ObjectNode object, ObjectNode metadata) {
        resource(object)
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        Json.object().set("metadata", metadata).toString());
    }

    @Override
    public void mergeStatus(ObjectNode object, ObjectNode status) {
        resource(object)
                .subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        Json.object().set("status", status).toString());
    }

    @Override
    public void delete(ObjectNode object) {
        resource(object).delete();
    }

    private Resource<GenericKubernetesResource> resource(ObjectNode object) {
        return client.genericKubernetesResources(Kind.of(object).definition())
                .resource(Json.to(object, GenericKubernetesResource.class));
    }

    private SharedIndexInformer<GenericKubernetesResource> informer(Kind kind) {
        return Objects.requireNonNull(informers.get(kind), () -> kind + " is not watched");
    }

    /** The items in a list of a built-in kind do not say what they are. */
    private static ObjectNode json(Kind kind, GenericKubernetesResource resource) {
        return kind.named("").setAll(Json.of(resource));
    }

    private final class WakeUp implements ResourceEventHandler<HasMetadata> {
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
    }
}
