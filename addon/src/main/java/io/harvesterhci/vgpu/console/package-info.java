/** The server behind {@code vgpu ui}. It runs on the user's machine, and has no rights but the user's. */
@NullMarked
package io.harvesterhci.vgpu.console;

import org.jspecify.annotations.NullMarked;
