package io.harvesterhci.vgpu.view;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.manager.Fleet;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The cluster as one user can see it. A kind that could not be read has no objects in the fleet. */
public record Sight(Fleet fleet, Map<Class<?>, Gap> gaps) {
    /** Why a kind could not be read. */
    public enum Gap {
        FORBIDDEN,
        NO_SUCH_KIND;

        public String explain(Class<?> kind) {
            String plural = HasMetadata.getPlural(kind);
            boolean ours = kind.getPackage().equals(VGPUNode.class.getPackage());
            return this == FORBIDDEN
                    ? "you may not list " + plural + (ours ? "; ask for the ClusterRole harvester-vgpu-viewer" : "")
                    : "the cluster has no " + plural + (ours ? "; switch the add-on on first" : "");
        }
    }

    public boolean has(Class<?> kind, Gap gap) {
        return gaps.get(kind) == gap;
    }

    /** Why the first of these that is missing is. */
    public Optional<String> gapAmong(Collection<? extends Class<?>> kinds) {
        return kinds.stream()
                .flatMap(kind -> Stream.ofNullable(gaps.get(kind)).map(gap -> gap.explain(kind)))
                .findFirst();
    }
}
