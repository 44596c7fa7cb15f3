/** What to do about a claim or a NIC, and which object a USB device belongs to. Start at {@link ClaimPlanner}. */
@NullMarked
package io.harvesterhci.vgpu.core.passthrough.plan;

import org.jspecify.annotations.NullMarked;
