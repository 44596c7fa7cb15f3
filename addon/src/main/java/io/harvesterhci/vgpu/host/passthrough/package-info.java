/** Changes a node's devices for passthrough: their drivers, a NIC's virtual functions, and a USB device's file. */
@NullMarked
package io.harvesterhci.vgpu.host.passthrough;

import org.jspecify.annotations.NullMarked;
