/** A node's NVIDIA hardware: sysfs and the driver's commands. */
@NullMarked
package io.harvesterhci.vgpu.host;

import org.jspecify.annotations.NullMarked;
