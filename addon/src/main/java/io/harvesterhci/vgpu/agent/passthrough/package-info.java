/** The node's pass for PCI, USB and NIC passthrough. Start at {@link PassthroughReconciler}. */
@NullMarked
package io.harvesterhci.vgpu.agent.passthrough;

import org.jspecify.annotations.NullMarked;
