/** A simulated NVIDIA vGPU host: plain Java that tests can drive, and a FUSE layer that shows it as sysfs. */
@NullMarked
package io.harvesterhci.vgpu.lab.simulator;

import org.jspecify.annotations.NullMarked;
