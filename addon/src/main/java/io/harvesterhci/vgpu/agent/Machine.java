package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.deviceplugin.Advertiser;
import io.harvesterhci.vgpu.deviceplugin.PodResources;
import io.harvesterhci.vgpu.host.DriverHealth;
import io.harvesterhci.vgpu.host.DriverLocator;
import io.harvesterhci.vgpu.host.HostFiles;
import io.harvesterhci.vgpu.host.LabelSink;
import io.harvesterhci.vgpu.host.XidLog;

/** The agent's view of its node: the hardware, the driver and the kubelet. */
public record Machine(
        HostFiles files,
        DriverLocator driver,
        DriverHealth driverHealth,
        XidLog xids,
        Advertiser advertiser,
        PodResources podResources,
        LabelSink labels) {}
