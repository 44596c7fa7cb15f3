package io.harvesterhci.vgpu.runtime;

import java.nio.file.Path;

/** Where the agent finds the node's root and the kubelet's directory. */
public record NodePaths(Path hostRoot, Path kubeletDirectory) {}
