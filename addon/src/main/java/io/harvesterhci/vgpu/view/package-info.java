/** What people are shown of a cluster, in the terminal and in the console. The records are JSON output, and so API. */
@NullMarked
package io.harvesterhci.vgpu.view;

import org.jspecify.annotations.NullMarked;
