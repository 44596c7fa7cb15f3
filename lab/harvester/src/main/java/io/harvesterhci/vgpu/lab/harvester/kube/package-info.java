/** Kubernetes objects as plain JSON, so that the stand-ins share no model with the product. */
@NullMarked
package io.harvesterhci.vgpu.lab.harvester.kube;

import org.jspecify.annotations.NullMarked;
