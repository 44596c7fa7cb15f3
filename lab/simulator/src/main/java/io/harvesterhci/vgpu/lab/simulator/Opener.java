package io.harvesterhci.vgpu.lab.simulator;

/** A process that has a device node open, such as {@code /dev/vfio/7}. The command is as in its {@code comm}. */
public record Opener(int pid, String command, String node) {}
