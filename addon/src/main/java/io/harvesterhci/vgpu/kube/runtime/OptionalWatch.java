package io.harvesterhci.vgpu.kube.runtime;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.kube.reconcile.WatchListener;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches a kind for as long as its CRD exists. The SDK does not start with an event source whose CRD is
 * missing. It can add one during a pass, but a manager that does not lead makes no passes, and its webhooks read this.
 */
public final class OptionalWatch<T extends HasMetadata> implements Store<T> {
    private static final Logger LOG = LoggerFactory.getLogger(OptionalWatch.class);

    private final KubernetesClient client;
    private final Class<T> type;
    private final Runnable onChange;
    private Map<String, String> fields = Map.of();
    private volatile Optional<SharedIndexInformer<T>> objects = Optional.empty();

    public OptionalWatch(KubernetesClient client, Class<T> type, Runnable onChange) {
        this.client = client;
        this.type = type;
        this.onChange = onChange;
    }

    /** Only the objects of this name, in any namespace. */
    public OptionalWatch<T> named(String name) {
        fields = Map.of("metadata.name", name);
        return this;
    }

    /** Returns once the objects that exist have been listed. It ends with the client. */
    public void start() {
        SharedIndexInformer<CustomResourceDefinition> definition = client.apiextensions()
                .v1()
                .customResourceDefinitions()
                .withName(HasMetadata.getFullResourceName(type))
                .runnableInformer(0)
                // By default it would end, unnoticed, on the first event that it cannot read.
                .exceptionHandler((started, failure) -> started)
                .run();
        follow(definition);
        definition.addEventHandler(WatchListener.onAny(() -> follow(definition)));
    }

    /** False while there is no such CRD. */
    public boolean isWatching() {
        return objects.isPresent();
    }

    @Override
    public List<T> list() {
        return objects.map(informer -> informer.getStore().list()).orElse(List.of());
    }

    @Override
    public Optional<T> get(String name) {
        return objects.map(informer -> informer.getStore().getByKey(name));
    }

    private synchronized void follow(SharedIndexInformer<CustomResourceDefinition> definition) {
        boolean served = definition.getStore().list().stream().anyMatch(OptionalWatch::isServed);
        if (served == objects.isPresent()) {
            return;
        }
        objects.ifPresent(SharedIndexInformer::stop);
        objects = served ? Optional.of(watchObjects()) : Optional.empty();
        LOG.info("{} watching {}", served ? "Now" : "No longer", HasMetadata.getPlural(type));
        onChange.run();
    }

    /** Another API server may not serve a new kind yet, so even the first list is tried until it works. */
    private SharedIndexInformer<T> watchObjects() {
        return client.resources(type)
                .inAnyNamespace()
                .withFields(fields)
                .runnableInformer(0)
                .exceptionHandler((started, failure) -> true)
                .addEventHandler(WatchListener.onAny(onChange))
                .run();
    }

    private static boolean isServed(CustomResourceDefinition definition) {
        return definition.getStatus() != null
                && definition.getStatus().getConditions().stream()
                        .anyMatch(condition ->
                                "Established".equals(condition.getType()) && "True".equals(condition.getStatus()));
    }
}
