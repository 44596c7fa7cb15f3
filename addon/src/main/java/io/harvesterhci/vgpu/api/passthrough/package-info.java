/** Harvester's kinds for PCI, USB and NIC passthrough, with the names and fields of its own controller. */
@NullMarked
package io.harvesterhci.vgpu.api.passthrough;

import org.jspecify.annotations.NullMarked;
