package io.harvesterhci.vgpu.api;

import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import java.util.Optional;

/** A status, or a part of one, with a {@code Ready} condition. */
public interface HasConditions {
    String READY = "Ready";

    /** Empty under Harvester's own schemas, which drop the field. */
    List<Condition> conditions();

    default Optional<Condition> ready() {
        return conditions().stream()
                .filter(condition -> READY.equals(condition.getType()))
                .findFirst();
    }
}
