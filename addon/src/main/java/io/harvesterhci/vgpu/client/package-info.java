/** The cluster as a person reaches it, with that person's kubeconfig and rights. */
@NullMarked
package io.harvesterhci.vgpu.client;

import org.jspecify.annotations.NullMarked;
