package io.harvesterhci.vgpu.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Optional;

/** The watched objects of one kind. They may be stale, and they are shared: never change one. */
public interface Store<T extends HasMetadata> {
    List<T> list();

    /** Looks up a cluster-scoped object. */
    Optional<T> get(String name);
}
