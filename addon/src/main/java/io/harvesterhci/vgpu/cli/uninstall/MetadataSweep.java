package io.harvesterhci.vgpu.cli.uninstall;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.util.List;
import java.util.stream.Stream;

/** Builds the patch that takes our labels and annotations off one object, and whatever else it is told to. */
final class MetadataSweep {
    /** Every key under it goes, so that a new one needs no entry here. */
    static final String PREFIX = "vgpu.harvesterhci.io/";

    private final HasMetadata object;
    private final ObjectNode patch;

    MetadataSweep(HasMetadata object) {
        this(object, Patches.empty(), List.of());
    }

    /** Adds to a patch, and spares some annotations. */
    MetadataSweep(HasMetadata object, ObjectNode patch, List<String> spared) {
        this.object = object;
        this.patch = patch;
        object.getMetadata().getLabels().keySet().forEach(key -> labelIf(key.startsWith(PREFIX), key));
        object.getMetadata()
                .getAnnotations()
                .keySet()
                .forEach(key -> annotationIf(key.startsWith(PREFIX) && !spared.contains(key), key));
    }

    MetadataSweep labelIf(boolean goes, String key) {
        if (goes && object.getMetadata().getLabels().containsKey(key)) {
            Patches.labels(patch).putNull(key);
        }
        return this;
    }

    MetadataSweep annotationIf(boolean goes, String key) {
        if (goes && object.getMetadata().getAnnotations().containsKey(key)) {
            Patches.annotations(patch).putNull(key);
        }
        return this;
    }

    MetadataSweep finalizerIf(boolean goes, String finalizer) {
        return goes ? fromList("/metadata", "finalizers", object.getFinalizers(), finalizer) : this;
    }

    /** A merge patch replaces a list whole, so it then applies only to this version. */
    MetadataSweep fromList(String parent, String field, List<?> items, Object item) {
        if (items.contains(item)) {
            patch.withObject("/metadata")
                    .put("resourceVersion", object.getMetadata().getResourceVersion());
            patch.withObject(parent)
                    .set(
                            field,
                            Patches.json(items.stream()
                                    .filter(each -> !each.equals(item))
                                    .toList()));
        }
        return this;
    }

    Stream<Removal> removal() {
        return Removal.patching(object, patch);
    }
}
