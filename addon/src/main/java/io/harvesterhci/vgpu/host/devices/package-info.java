/** A node's PCI functions and USB devices, and which of them the host needs. Start at {@code DeviceHost}. */
@NullMarked
package io.harvesterhci.vgpu.host.devices;

import org.jspecify.annotations.NullMarked;
