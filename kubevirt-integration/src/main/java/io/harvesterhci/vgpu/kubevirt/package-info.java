/** What KubeVirt expects of whoever provides its host devices. Nothing here talks to a cluster. */
@NullMarked
package io.harvesterhci.vgpu.kubevirt;

import org.jspecify.annotations.NullMarked;
