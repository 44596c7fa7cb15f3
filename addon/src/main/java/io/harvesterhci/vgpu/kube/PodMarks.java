package io.harvesterhci.vgpu.kube;

import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.VmWish;
import java.util.List;
import java.util.function.Predicate;

/** What a pod says of the vGPUs that it wants. */
public final class PodMarks {
    /** The annotations of a {@link VmWish}. */
    public static final List<String> WISHES = List.of(Keys.SHARE_GPU_ANNOTATION, Keys.NEAR_RDMA_ANNOTATION);

    private PodMarks() {}

    public static VmWish wishOf(Pod pod) {
        return wishOf(pod, key -> Metadata.isSet(pod, key));
    }

    /** Takes the test of whether an annotation is on for its VM. A reclaimed VM has no say in sharing. */
    public static VmWish wishOf(Pod pod, Predicate<String> isSet) {
        return new VmWish(
                isReclaimed(pod) || isSet.test(Keys.SHARE_GPU_ANNOTATION), isSet.test(Keys.NEAR_RDMA_ANNOTATION));
    }

    /** Whoever asks for a reclaimed vGPU has accepted eviction, whatever else it asks for. */
    public static boolean isReclaimed(Pod pod) {
        return Launchers.resourcesOf(pod)
                .anyMatch(resource -> Reclaimed.is(resource) && resource.startsWith("nvidia.com/"));
    }
}
