/** Which nodes the add-on is to have, and what would go wrong if pcidevices got one back. */
@NullMarked
package io.harvesterhci.vgpu.cluster.handover;

import org.jspecify.annotations.NullMarked;
