/** A stand-in for Harvester's pcidevices-controller, "stock", with the habits of the real one. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.stock;

import org.jspecify.annotations.NullMarked;
