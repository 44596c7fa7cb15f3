/** The commands that take nodes over, hand them back, and remove the add-on. */
@NullMarked
package io.harvesterhci.vgpu.cli.setup;

import org.jspecify.annotations.NullMarked;
