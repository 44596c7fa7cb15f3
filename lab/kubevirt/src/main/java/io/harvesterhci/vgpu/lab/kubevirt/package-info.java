/** A stand-in for KubeVirt: it takes VMs to real launcher pods, and sweeps mdevs as virt-handler does. */
@NullMarked
package io.harvesterhci.vgpu.lab.kubevirt;

import org.jspecify.annotations.NullMarked;
