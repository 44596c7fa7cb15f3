/** What a node's report says about it as a whole: its labels and its resources. Agent and manager share these rules. */
@NullMarked
package io.harvesterhci.vgpu.features;

import org.jspecify.annotations.NullMarked;
