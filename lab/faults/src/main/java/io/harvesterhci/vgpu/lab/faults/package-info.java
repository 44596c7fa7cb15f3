/**
 * What both fault campaigns share: the people who act on a cluster, and the checker. It imports nothing of the product.
 */
@NullMarked
package io.harvesterhci.vgpu.lab.faults;

import org.jspecify.annotations.NullMarked;
