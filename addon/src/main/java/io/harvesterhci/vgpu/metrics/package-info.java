/** What agent and manager tell Prometheus. Every figure is read when it is scraped. */
@NullMarked
package io.harvesterhci.vgpu.metrics;

import org.jspecify.annotations.NullMarked;
