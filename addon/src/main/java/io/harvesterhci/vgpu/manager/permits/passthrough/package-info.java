/** The entries of KubeVirt's permit list that passed-through devices need. */
@NullMarked
package io.harvesterhci.vgpu.manager.permits.passthrough;

import org.jspecify.annotations.NullMarked;
