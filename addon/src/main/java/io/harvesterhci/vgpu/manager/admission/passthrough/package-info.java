/** The rules for claims, PCI and USB devices and NICs: those of pcidevices, and the host's protection. */
@NullMarked
package io.harvesterhci.vgpu.manager.admission.passthrough;

import org.jspecify.annotations.NullMarked;
