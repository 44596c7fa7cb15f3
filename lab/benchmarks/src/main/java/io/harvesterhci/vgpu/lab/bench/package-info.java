/** The measurements of {@code lab/bench}. Each takes a figure and its baseline on a running lab. */
@NullMarked
package io.harvesterhci.vgpu.lab.bench;

import org.jspecify.annotations.NullMarked;
