package io.harvesterhci.vgpu.agent.passthrough.pass;

import static java.util.Comparator.naturalOrder;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.deviceplugin.PodResources;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the node's device plugins serve, as the kubelet tells it when a pass first needs to know. */
public final class OtherPlugins {
    private final PodResources kubelet;
    private @Nullable Map<String, Set<String>> served;

    public OtherPlugins(PodResources kubelet) {
        this.kubelet = kubelet;
    }

    /** Takes the resource under which we, or pcidevices before us, serve the function. */
    public Optional<Finding> serving(PciFunction function, Optional<String> ownResource) {
        try {
            if (served == null) {
                served = kubelet.served();
            }
        } catch (IOException e) {
            return Optional.of(Reason.HOLDER_UNKNOWN.because(
                    "The kubelet cannot be asked whether another plugin serves " + function.address() + " ("
                            + e.getMessage() + "), so it is left alone. Check the kubelet."));
        }
        return served.entrySet().stream()
                .filter(resource -> !ownResource.equals(Optional.of(resource.getKey())))
                .filter(resource -> resource.getValue().stream().anyMatch(id -> mayStandFor(id, function)))
                .map(Map.Entry::getKey)
                .min(naturalOrder())
                .map(resource -> Reason.SERVED_ELSEWHERE.because("Another device plugin serves " + function.address()
                        + " as " + resource + ", so it is left alone. Take it out of that plugin first."));
    }

    /** NVIDIA's plugin for containers names a GPU by a UUID that sysfs does not have. */
    private static boolean mayStandFor(String deviceId, PciFunction function) {
        return deviceId.equals(function.address().toString())
                || ("nvidia".equals(function.driver()) && (deviceId.startsWith("GPU-") || deviceId.startsWith("MIG-")));
    }
}
