/** The record of which devices a VM was given. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.stock.vm;

import org.jspecify.annotations.NullMarked;
