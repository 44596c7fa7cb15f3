package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.model.PciAddress;
import java.util.SortedMap;

/** A card's SRIOVGPUDevice and its VGPUDevices by address. */
record CardObjects(SRIOVGPUDevice gpu, SortedMap<PciAddress, VGPUDevice> slots) {}
