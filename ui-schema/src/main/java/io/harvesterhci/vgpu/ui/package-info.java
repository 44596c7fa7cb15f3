/** The form schemas and the console's pages, as resources. */
@NullMarked
package io.harvesterhci.vgpu.ui;

import org.jspecify.annotations.NullMarked;
