/** What every step of the pass for passthrough is handed: its look at the host, and its means to write. */
@NullMarked
package io.harvesterhci.vgpu.agent.passthrough.pass;

import org.jspecify.annotations.NullMarked;
