package io.harvesterhci.vgpu.deviceplugin;

import java.util.List;
import java.util.Map;

/** Keeps the kubelet's view of our devices equal to the latest snapshot. */
public interface Advertiser {
    /** Replaces the snapshot without waiting for the kubelet. A resource that is left out is withdrawn. */
    void advertise(List<Resource> snapshot);

    /** The resources whose latest attempt to register failed, each with the cause. */
    Map<String, String> failures();
}
