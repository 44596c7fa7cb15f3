/** Plans and makes the edits of passthrough, for the command line and the console. Start at {@code DeviceEdit}. */
@NullMarked
package io.harvesterhci.vgpu.cli.device;

import org.jspecify.annotations.NullMarked;
