package io.harvesterhci.vgpu.lab.simulator;

/** A process that has {@code /dev/vfio/<iommuGroup>} open. The command is as in {@code /proc/<pid>/comm}. */
public record Opener(int pid, String command, int iommuGroup) {}
