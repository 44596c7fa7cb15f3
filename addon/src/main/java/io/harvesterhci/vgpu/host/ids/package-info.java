/** What devices are called, by the lists of PCI and USB ids in the jar. */
@NullMarked
package io.harvesterhci.vgpu.host.ids;

import org.jspecify.annotations.NullMarked;
