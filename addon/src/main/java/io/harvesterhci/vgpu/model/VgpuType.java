package io.harvesterhci.vgpu.model;

/** A kind of vGPU: the driver's id for it, such as {@code nvidia-746}, and its name, such as {@code NVIDIA A2-4Q}. */
public record VgpuType(String id, String name) {}
