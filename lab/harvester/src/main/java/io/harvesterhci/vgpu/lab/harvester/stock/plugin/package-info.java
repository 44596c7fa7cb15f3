/** The device plugins. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.stock.plugin;

import org.jspecify.annotations.NullMarked;
