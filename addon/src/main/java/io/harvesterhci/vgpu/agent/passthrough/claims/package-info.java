/** Claimed PCI functions and USB devices: how each stands, its place in the registry, and its steps. */
@NullMarked
package io.harvesterhci.vgpu.agent.passthrough.claims;

import org.jspecify.annotations.NullMarked;
