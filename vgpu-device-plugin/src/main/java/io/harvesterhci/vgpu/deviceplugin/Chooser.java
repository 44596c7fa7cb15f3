package io.harvesterhci.vgpu.deviceplugin;

import java.util.List;

/** Says which devices the kubelet should pick. It is only advice, and what it leaves open the kubelet decides. */
@FunctionalInterface
public interface Chooser {
    /** Up to {@code size} of the available ids, beginning with those that must be included. */
    List<String> choose(List<String> available, List<String> mustInclude, int size);
}
