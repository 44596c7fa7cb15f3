package io.harvesterhci.vgpu.lab.harvester.kube;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;

/** The cluster's objects as last seen. */
public interface View {
    List<ObjectNode> all(Kind kind);

    /** Finds an object by its {@link Json#key}. */
    default Optional<ObjectNode> find(Kind kind, String key) {
        return all(kind).stream().filter(each -> Json.key(each).equals(key)).findFirst();
    }
}
