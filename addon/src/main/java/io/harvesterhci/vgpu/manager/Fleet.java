package io.harvesterhci.vgpu.manager;

import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.Store;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;

/** The manager's view of the whole cluster. */
public record Fleet(
        Store<VGPUNode> reports,
        Store<SRIOVGPUDevice> gpus,
        Store<VGPUDevice> slots,
        Store<VirtualMachine> vms,
        Store<VirtualMachineInstance> instances) {}
