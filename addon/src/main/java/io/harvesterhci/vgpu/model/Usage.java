package io.harvesterhci.vgpu.model;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Everything known about who uses a node's vGPUs.
 *
 * @param holders by device id, from the kubelet
 * @param arriving by resource name: a pod that is bound to the node but has no device from the kubelet yet
 * @param justAllocated ids that we granted too recently to trust the kubelet's list
 * @param unknownBecause why the kubelet or the API server could not be asked
 */
public record Usage(
        Map<String, Holder> holders,
        Map<String, Holder> arriving,
        Set<String> justAllocated,
        @Nullable String unknownBecause) {
    public static final Usage NONE = new Usage(Map.of(), Map.of(), Set.of(), null);

    public static Usage unknown(String cause) {
        return new Usage(Map.of(), Map.of(), Set.of(), cause);
    }

    public Optional<Holder> holderOf(Vgpu vgpu) {
        return Optional.ofNullable(holders.get(vgpu.deviceId()));
    }

    /** Whether a new VM could not count on getting it. */
    public boolean isTaken(Vgpu vgpu) {
        return holderOf(vgpu).isPresent() || vgpu.user() != null || unknownBecause != null;
    }

    /** Why it must not be removed now. Any doubt counts. */
    public Optional<String> holdOn(Vgpu vgpu) {
        Holder next = arriving.get(vgpu.identity().resourceName());
        return holderOf(vgpu)
                .map(holder -> "held by " + holder)
                .or(() -> Optional.ofNullable(unknownBecause).map(cause -> "possibly held (" + cause + ")"))
                .or(() -> Optional.ofNullable(vgpu.user()).map(user -> "open in VM " + user + ", says the driver"))
                .or(() -> Optional.ofNullable(next).map(holder -> "kept for " + holder + ", which is starting"))
                .or(() -> Optional.of("just given to a pod").filter(hold -> justAllocated.contains(vgpu.deviceId())));
    }
}
