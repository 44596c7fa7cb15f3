/** A node's PCI functions and USB devices as observed, and which of them the host needs. */
@NullMarked
package io.harvesterhci.vgpu.core.passthrough.state;

import org.jspecify.annotations.NullMarked;
