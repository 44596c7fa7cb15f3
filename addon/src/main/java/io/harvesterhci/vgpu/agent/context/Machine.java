package io.harvesterhci.vgpu.agent.context;

import io.harvesterhci.vgpu.deviceplugin.Advertiser;
import io.harvesterhci.vgpu.deviceplugin.PodResources;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.nfd.LabelSink;
import io.harvesterhci.vgpu.host.nvidia.output.XidLog;
import io.harvesterhci.vgpu.host.nvidia.tools.DriverHealth;
import io.harvesterhci.vgpu.host.nvidia.tools.DriverLocator;
import io.harvesterhci.vgpu.host.passthrough.PassthroughHost;

/** The agent's view of its node: the hardware, the driver and the kubelet. */
public record Machine(
        HostFiles files,
        DriverLocator driver,
        DriverHealth driverHealth,
        XidLog xids,
        Advertiser advertiser,
        PodResources podResources,
        LabelSink labels,
        PassthroughHost passthrough) {}
