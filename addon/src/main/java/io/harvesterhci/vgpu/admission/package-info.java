/**
 * The webhooks' logic: early, friendly refusals, and the certificate that they are served with. The webhooks fail open,
 * so nothing here is a guarantee; the agent checks again.
 */
@NullMarked
package io.harvesterhci.vgpu.admission;

import org.jspecify.annotations.NullMarked;
