package io.harvesterhci.vgpu.api;

/** The labels and annotations that we read and write. */
public final class Keys {
    /** On SRIOVGPUDevice and VGPUDevice: the node, so that an agent can watch only its own. */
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

    private Keys() {}
}
