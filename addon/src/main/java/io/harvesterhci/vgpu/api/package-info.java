/** The custom resources. Their schemas are in the resource folder {@code crds}, and a test keeps the two alike. */
@NullMarked
package io.harvesterhci.vgpu.api;

import org.jspecify.annotations.NullMarked;
