/** A stand-in for Harvester's add-on controller, and the web server that holds the lab's charts. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.addon;

import org.jspecify.annotations.NullMarked;
