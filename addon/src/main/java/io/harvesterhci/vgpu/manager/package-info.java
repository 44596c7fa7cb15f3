/** The only writer of the KubeVirt object and of Nodes. The caller brings the threads and the clock. */
@NullMarked
package io.harvesterhci.vgpu.manager;

import org.jspecify.annotations.NullMarked;
