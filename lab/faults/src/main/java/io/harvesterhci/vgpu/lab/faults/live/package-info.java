/** The campaigns on the real lab. */
@NullMarked
package io.harvesterhci.vgpu.lab.faults.live;

import org.jspecify.annotations.NullMarked;
