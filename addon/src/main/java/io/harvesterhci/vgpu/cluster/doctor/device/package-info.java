/** Each PCI function, USB device and NIC with its claim, holder and finding. Start at {@code ClusterDevices}. */
@NullMarked
package io.harvesterhci.vgpu.cluster.doctor.device;

import org.jspecify.annotations.NullMarked;
