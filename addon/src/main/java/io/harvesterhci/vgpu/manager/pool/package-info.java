/** The manager's part of pools: it reads the cluster for the planner, writes the specs that follow, and reports. */
@NullMarked
package io.harvesterhci.vgpu.manager.pool;

import org.jspecify.annotations.NullMarked;
