/** The PCIDevices and USBDevices that list a node's devices. */
@NullMarked
package io.harvesterhci.vgpu.agent.passthrough.objects;

import org.jspecify.annotations.NullMarked;
