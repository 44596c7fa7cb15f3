/** PCI functions, USB devices and the VFs of NICs, and the claims on them. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.stock.passthrough;

import org.jspecify.annotations.NullMarked;
