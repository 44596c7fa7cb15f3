package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.deviceplugin.Advertiser;
import io.harvesterhci.vgpu.deviceplugin.PodResources;
import io.harvesterhci.vgpu.host.DriverLocator;
import io.harvesterhci.vgpu.host.HostFiles;

/** The agent's view of its node: the hardware, the driver and the kubelet. */
public record Machine(HostFiles files, DriverLocator driver, Advertiser advertiser, PodResources podResources) {}
