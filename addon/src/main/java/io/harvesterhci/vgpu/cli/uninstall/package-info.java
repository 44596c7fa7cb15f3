/** Removing the add-on, and what it has written on the objects of others. */
@NullMarked
package io.harvesterhci.vgpu.cli.uninstall;

import org.jspecify.annotations.NullMarked;
