/** A NIC's virtual functions, and their MAC addresses and trust. */
@NullMarked
package io.harvesterhci.vgpu.agent.passthrough.nics;

import org.jspecify.annotations.NullMarked;
