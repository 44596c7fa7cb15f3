package io.harvesterhci.vgpu.deviceplugin;

import java.io.IOException;
import java.util.List;

/** The kubelet's own record of who holds which device. */
@FunctionalInterface
public interface PodResources {
    /** Kubelets before 1.34 also list the devices of pods that have finished. */
    List<Assignment> assignments() throws IOException;
}
