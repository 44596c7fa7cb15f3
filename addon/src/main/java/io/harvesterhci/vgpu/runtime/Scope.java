package io.harvesterhci.vgpu.runtime;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import io.javaoperatorsdk.operator.api.config.informer.FieldSelector;
import io.javaoperatorsdk.operator.api.config.informer.InformerConfiguration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The objects of one kind that a watch covers. */
record Scope<T extends HasMetadata>(
        Class<T> type,
        @Nullable String namespace,
        @Nullable String labels,
        @Nullable FieldSelector fields,
        @Nullable ItemStore<T> store) {
    /** We write nothing through the SDK, and its tracking has a thread that wakes every 10 ms. */
    static final boolean TRACKS_OWN_WRITES = false;

    private static final long PAGE = 500;

    static <T extends HasMetadata> Scope<T> all(Class<T> type) {
        return new Scope<>(type, null, null, null, null);
    }

    Scope<T> in(String onlyNamespace) {
        return new Scope<>(type, onlyNamespace, labels, fields, store);
    }

    Scope<T> labelled(String selector) {
        return new Scope<>(type, namespace, selector, fields, store);
    }

    Scope<T> named(String name) {
        return where("metadata.name", name);
    }

    Scope<T> where(String field, String value) {
        return new Scope<>(type, namespace, labels, new FieldSelector(new FieldSelector.Field(field, value)), store);
    }

    Scope<T> keptIn(ItemStore<T> items) {
        return new Scope<>(type, namespace, labels, fields, items);
    }

    ItemStore<T> newStore() {
        return store == null ? new BasicItemStore<>(Cache::metaNamespaceKeyFunc) : store;
    }

    InformerConfiguration<T>.Builder informer(String name, ItemStore<T> items) {
        InformerConfiguration<T>.Builder builder = InformerConfiguration.builder(type)
                .withName(name)
                .withLabelSelector(labels)
                .withFieldSelector(fields)
                .withItemStore(items)
                .withComparableResourceVersions(TRACKS_OWN_WRITES);
        // A paged list bypasses the API server's cache, which serves a selection far more cheaply than etcd does.
        if (labels == null && fields == null) {
            builder.withInformerListLimit(PAGE);
        }
        return namespace == null ? builder.withWatchAllNamespaces() : builder.withNamespaces(Set.of(namespace));
    }
}
