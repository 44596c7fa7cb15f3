package io.harvesterhci.vgpu.api;

/** The labels and annotations that we read and write. */
public final class Keys {
    /** On the object of a device, slot or layout: the node, so that an agent can watch only its own. */
    public static final String NODE_LABEL = "nodename";

    /** On VGPUDevice: the name of its SRIOVGPUDevice. */
    public static final String PARENT_LABEL = "harvesterhci.io/parentSRIOVGPUDevice";

    /** On Node: Harvester runs the NVIDIA driver only where this is {@code true}. */
    public static final String DRIVER_NEEDED_LABEL = "sriovgpu.harvesterhci.io/driver-needed";

    /** On Node: we set the driver label, and so may remove it. */
    public static final String DRIVER_LABEL_OWNED_ANNOTATION = "vgpu.harvesterhci.io/owns-driver-label";

    /** On VGPUDevice: the id of the vGPU to bring back after a reboot. */
    public static final String DEVICE_ID_ANNOTATION = "vgpu.harvesterhci.io/device-id";

    /** On VGPUDevice: the type of the vGPU to bring back after a reboot. */
    public static final String DEVICE_TYPE_ANNOTATION = "vgpu.harvesterhci.io/device-type";

    /** On VGPUDevice: the driver's id for that type, by which a full GPU's vGPU is named under vendor VFIO. */
    public static final String DEVICE_TYPE_ID_ANNOTATION = "vgpu.harvesterhci.io/device-type-id";

    /** On VGPUDevice: the mode in which that vGPU was, unless it was the default. */
    public static final String DEVICE_MODE_ANNOTATION = "vgpu.harvesterhci.io/device-mode";

    /** On VGPUDevice, from the administrator: no VM is to get this slot's vGPU. The value may say why. */
    public static final String OUT_OF_SERVICE_ANNOTATION = "vgpu.harvesterhci.io/out-of-service";

    /** On SRIOVGPUDevice, from the administrator: {@code EqualSize}, {@code MixedSize} or {@code MIG}. */
    public static final String MODE_ANNOTATION = "vgpu.harvesterhci.io/mode";

    /** On SRIOVGPUDevice, from the administrator: the stamp of a fatal XID from which the GPU has recovered. */
    public static final String XID_CLEARED_ANNOTATION = "vgpu.harvesterhci.io/xid-cleared";

    /** On MigConfiguration: the profile ids of the last layout that was in place. */
    public static final String LAST_LAYOUT_ANNOTATION = "vgpu.harvesterhci.io/last-layout";

    /** On VGPUDevice: who holds its vGPU, as {@code VM default/desktop}. */
    public static final String HELD_BY_ANNOTATION = "vgpu.harvesterhci.io/held-by";

    /** On VGPUDevice: the resource name under which its type is served, if that is not the usual one. */
    public static final String RESOURCE_NAME_ANNOTATION = "vgpu.harvesterhci.io/resource-name";

    /** On a GPU, slot, claim or NIC, from the administrator: admit changes that have to wait for a VM. */
    public static final String WHEN_IDLE_ANNOTATION = "vgpu.harvesterhci.io/when-idle";

    /** On Addon, from the administrator: it may be switched off under running VMs. */
    public static final String FORCE_DISABLE_ANNOTATION = "vgpu.harvesterhci.io/force-disable";

    /** Overrides Harvester's own guard on the driver's Addon, and ours with it. */
    public static final String HARVESTER_DRIVER_OVERRIDE_ANNOTATION =
            "harvesterhci.io/skipNvidiaDriverToolkitAddonWebhookCheck";

    /** On KubeVirt, a driver pod, its DaemonSet or an Upgrade, from the administrator: VMs may lose their vGPUs. */
    public static final String ALLOW_LOSS_ANNOTATION = "vgpu.harvesterhci.io/allow-vgpu-loss";

    /** On Node: Harvester's own controller is kept off it, whatever the value. */
    public static final String OWNED_LABEL = "vgpu.harvesterhci.io/owned";

    /** On SRIOVGPUDevice: from Harvester 1.9, its controller does not switch MIG on for this GPU. */
    public static final String SKIP_MIG_ANNOTATION = "harvesterhci.io/skip-mig-configuration";

    /** On VirtualMachine: the devices that it holds, in Harvester's form. */
    public static final String ALLOCATION_ANNOTATION = "harvesterhci.io/deviceAllocationDetails";

    /** On VirtualMachine: the node, the boot and the instance in which it last held a device. */
    public static final String LAST_BOOT_ANNOTATION = "vgpu.harvesterhci.io/last-boot";

    /** On VirtualMachineInstance: when we last made KubeVirt look at it again. */
    public static final String WOKEN_ANNOTATION = "vgpu.harvesterhci.io/woken";

    /** On PCIDevice: the resource that it is to be served as. On a vGPU's PCIDeviceClaim too. */
    public static final String OVERRIDE_RESOURCE_ANNOTATION = "pcidevice.harvesterhci.io/override-resource-name";

    /** On PCIDeviceClaim: it is for a vGPU, and not for passthrough. */
    public static final String SKIP_BINDING_ANNOTATION = "pcidevices.harvesterhci.io/skip-vfio-binding";

    /** On SRIOVGPUDevice and VGPUDevice: the pool that has the GPU, or that enabled the slot. */
    public static final String POOL_LABEL = "vgpu.harvesterhci.io/pool";

    /** On VGPUDevice: the type that a pool asked for. A spec that says otherwise has been edited by hand. */
    public static final String POOL_TYPE_ANNOTATION = "vgpu.harvesterhci.io/pool-type";

    /** On VGPUDevice: the launcher pod for which its vGPU was made on demand. */
    public static final String MADE_FOR_ANNOTATION = "vgpu.harvesterhci.io/made-for";

    /** On VGPUDevice: since when no VM has needed its on-demand vGPU. */
    public static final String IDLE_SINCE_ANNOTATION = "vgpu.harvesterhci.io/idle-since";

    /** On PCIDevice: it stands for no function, but for this on-demand type. */
    public static final String PLACEHOLDER_ANNOTATION = "vgpu.harvesterhci.io/placeholder-for";

    /** A launcher pod's scheduling gate: its vGPU is being made, and it would otherwise preempt a VM for one. */
    public static final String SCHEDULING_GATE = "vgpu.harvesterhci.io/making-vgpu";

    /** On VGPUDevice: its vGPU is to be offered to reclaimed VMs. */
    public static final String RECLAIMED_ANNOTATION = "vgpu.harvesterhci.io/reclaimed";

    /** On VGPUDevice: the vGPU that it has, or gets next, is a reclaimed one. */
    public static final String DEVICE_RECLAIMED_ANNOTATION = "vgpu.harvesterhci.io/device-reclaimed";

    /** On VGPUDevice: a regular VM needs the room of its reclaimed vGPU, so no other VM may get that vGPU. */
    public static final String RECALLED_ANNOTATION = "vgpu.harvesterhci.io/recalled";

    /** On a VM, its template or its instance, and from there on its pod: reclaimed VMs may run on its GPUs. */
    public static final String SHARE_GPU_ANNOTATION = "vgpu.harvesterhci.io/share-gpu";

    /** In the same places: it wants its vGPUs on GPUs that have a healthy RDMA NIC near them. */
    public static final String NEAR_RDMA_ANNOTATION = "vgpu.harvesterhci.io/near-rdma";

    /** On Node: Node Feature Discovery lists the labels that it keeps there. */
    public static final String NFD_LABELS_ANNOTATION = "nfd.node.kubernetes.io/feature-labels";

    /** On VirtualMachine: when and why it was evicted, until it has a node again. */
    public static final String EVICTED_ANNOTATION = "vgpu.harvesterhci.io/evicted";

    /** On a VM, or on an instance that has none: when and why it last lost a vGPU. */
    public static final String VGPU_LOST_ANNOTATION = "vgpu.harvesterhci.io/vgpu-lost";

    /** On VirtualMachine: the time of the last vGPU that vanished only because it was stopping. */
    public static final String RELEASED_AT_ANNOTATION = "vgpu.harvesterhci.io/released-at";

    /** On VirtualMachine: the launcher pods that were deleted, because they could not start, since it last ran. */
    public static final String REPLACED_LAUNCHERS_ANNOTATION = "vgpu.harvesterhci.io/replaced-launchers";

    /** On VGPUNode: since when there has been no Node of its name. */
    public static final String NODE_ABSENT_SINCE_ANNOTATION = "vgpu.harvesterhci.io/node-absent-since";

    /** On a VGPUNode: {@code true} deletes the node's objects as soon as its Node is deleted. */
    public static final String RETIRE_ANNOTATION = "vgpu.harvesterhci.io/retire";

    /** On PCIDevice: the host's driver for it, when it was first seen. Harvester's own controller binds that again. */
    public static final String HOST_DRIVER_ANNOTATION = "harvesterhci.io/pcideviceDriver";

    /** On the PCIDevice of a NIC's virtual function: the name of its SRIOVNetworkDevice. */
    public static final String PARENT_NIC_LABEL = "harvesterhci.io/parent-sriov-network-device";

    /** On SRIOVNetworkDevice: its network interface. The spelling is Harvester's. */
    public static final String INTERFACE_ANNOTATION = "sriov.devices.harvesterhi.io/interface-name";

    /** On PCIDevice while it is passed through, and on SRIOVNetworkDevice while it has VFs: its model and place. */
    public static final String IDENTITY_ANNOTATION = "vgpu.harvesterhci.io/identity";

    /** On PCIDevice: the resource that it would share with the others of its model, but for its override. */
    public static final String POOLED_RESOURCE_ANNOTATION = "vgpu.harvesterhci.io/pooled-resource-name";

    /** On USBDevice: its serial number, by which it is known at any port. */
    public static final String USB_SERIAL_ANNOTATION = "vgpu.harvesterhci.io/usb-serial";

    /** On USBDevice: the port at which it was last seen. */
    public static final String USB_PORT_ANNOTATION = "vgpu.harvesterhci.io/usb-port";

    /** On USBDevice: the pod that held it when it was plugged in again, and so has lost it. */
    public static final String REPLUGGED_UNDER_ANNOTATION = "vgpu.harvesterhci.io/replugged-under";

    /** On SRIOVNetworkDevice: each virtual function's MAC address and trust, as JSON. */
    public static final String VF_SETTINGS_ANNOTATION = "vgpu.harvesterhci.io/vf-settings";

    /** On a claim: why the agent does not act on it. Remove it to have the claim judged anew. */
    public static final String SUSPENDED_ANNOTATION = "vgpu.harvesterhci.io/suspended";

    /** On SRIOVNetworkDevice: the generation of a spec that nothing had acted on when the add-on took the NIC. */
    public static final String SUSPENDED_GENERATION_ANNOTATION = "vgpu.harvesterhci.io/suspended-generation";

    /** On PCIDeviceClaim: the manager made it, because a VM has the device of this name, in the same IOMMU group. */
    public static final String CLAIMED_WITH_ANNOTATION = "vgpu.harvesterhci.io/claimed-with";

    /** On VirtualMachine: the PCIDevices that it names, and that have yet to be claimed or get their own resource. */
    public static final String AWAITED_DEVICES_ANNOTATION = "vgpu.harvesterhci.io/awaited-devices";

    /** On SRIOVNetworkDevice: how many virtual functions it can have. */
    public static final String TOTAL_VFS_ANNOTATION = "vgpu.harvesterhci.io/total-vfs";

    private Keys() {}
}
