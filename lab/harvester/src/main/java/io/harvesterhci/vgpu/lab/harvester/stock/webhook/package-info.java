/** What is refused, and what is changed in a VM. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.stock.webhook;

import org.jspecify.annotations.NullMarked;
