/** The annotations that say how the records of the custom resources are read, written and described. */
@NullMarked
package io.harvesterhci.vgpu.api.schema;

import org.jspecify.annotations.NullMarked;
