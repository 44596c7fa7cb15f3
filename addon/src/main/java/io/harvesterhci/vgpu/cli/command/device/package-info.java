/** {@code vgpu devices} and its subcommands. */
@NullMarked
package io.harvesterhci.vgpu.cli.command.device;

import org.jspecify.annotations.NullMarked;
