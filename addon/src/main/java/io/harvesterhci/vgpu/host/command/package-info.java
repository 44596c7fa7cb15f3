/** Runs programs on the node, or wherever else a tool is. */
@NullMarked
package io.harvesterhci.vgpu.host.command;

import org.jspecify.annotations.NullMarked;
