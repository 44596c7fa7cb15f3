/** The plans by which nodes are taken over and handed back, for the commands and the console. */
@NullMarked
package io.harvesterhci.vgpu.cli.handover;

import org.jspecify.annotations.NullMarked;
