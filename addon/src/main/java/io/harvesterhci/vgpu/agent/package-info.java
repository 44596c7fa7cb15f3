/** The only writer of a node's hardware. The caller brings the threads and the clock. */
@NullMarked
package io.harvesterhci.vgpu.agent;

import org.jspecify.annotations.NullMarked;
