/** What a GPU is, what it should be, and the pure rules that lead from one to the other. */
@NullMarked
package io.harvesterhci.vgpu.model;

import org.jspecify.annotations.NullMarked;
