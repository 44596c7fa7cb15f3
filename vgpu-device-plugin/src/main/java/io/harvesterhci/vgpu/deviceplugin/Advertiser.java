package io.harvesterhci.vgpu.deviceplugin;

import java.util.List;
import java.util.Map;

/** Keeps the kubelet's view of our devices equal to the latest snapshot. */
public interface Advertiser {
    /** Replaces the snapshot without waiting for the kubelet. A resource that is left out is withdrawn. */
    void advertise(List<Resource> snapshot);

    /** The resources that cannot be registered, each with the cause. A kubelet's restart does not count. */
    Map<String, String> failures();
}
