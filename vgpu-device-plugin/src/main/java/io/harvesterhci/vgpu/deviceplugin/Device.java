package io.harvesterhci.vgpu.deviceplugin;

import org.jspecify.annotations.Nullable;

/**
 * One device as the kubelet sees it.
 *
 * @param id at most 63 characters, and the same after a reboot, because the kubelet stores it
 * @param numaNode null where the platform does not say
 */
public record Device(String id, boolean healthy, @Nullable Integer numaNode) {}
