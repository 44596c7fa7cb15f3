package io.harvesterhci.vgpu.deviceplugin;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The kubelet's own record of which devices there are, and who holds them. */
public interface PodResources {
    /** Kubelets before 1.34 also list the devices of pods that have finished. */
    List<Assignment> assignments() throws IOException;

    /** The ids of the healthy devices of every plugin, held or not, by resource. */
    Map<String, Set<String>> served() throws IOException;
}
