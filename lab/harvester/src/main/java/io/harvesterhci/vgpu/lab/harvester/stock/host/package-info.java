/** The node's devices, as sysfs shows them. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.stock.host;

import org.jspecify.annotations.NullMarked;
