/** The pure rules that lead from pools and waiting VMs to the specs of GPUs and their slots. */
@NullMarked
package io.harvesterhci.vgpu.model.pool;

import org.jspecify.annotations.NullMarked;
