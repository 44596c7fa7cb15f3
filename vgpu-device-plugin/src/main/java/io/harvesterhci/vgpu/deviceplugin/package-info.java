/** The kubelet's side of a device: advertising it, allocating it, and learning who holds it. */
@NullMarked
package io.harvesterhci.vgpu.deviceplugin;

import org.jspecify.annotations.NullMarked;
