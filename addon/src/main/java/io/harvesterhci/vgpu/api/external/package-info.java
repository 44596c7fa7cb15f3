/** The few fields that we read of other operators' kinds, to learn what the host uses. */
@NullMarked
package io.harvesterhci.vgpu.api.external;

import org.jspecify.annotations.NullMarked;
