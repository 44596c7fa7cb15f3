/** The custom resources, from which the build generates the CRDs, and the keys of labels and annotations. */
@NullMarked
package io.harvesterhci.vgpu.api;

import org.jspecify.annotations.NullMarked;
