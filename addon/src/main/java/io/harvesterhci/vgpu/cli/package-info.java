/** The {@code vgpu} program. */
@NullMarked
package io.harvesterhci.vgpu.cli;

import org.jspecify.annotations.NullMarked;
