/** GPUs, their VFs and their vGPUs. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.stock.gpu;

import org.jspecify.annotations.NullMarked;
