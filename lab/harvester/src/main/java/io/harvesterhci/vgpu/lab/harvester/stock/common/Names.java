package io.harvesterhci.vgpu.lab.harvester.stock.common;

/** Stock's names, labels and annotations. */
public final class Names {
    public static final String NAMESPACE = "harvester-system";
    public static final String ACCOUNT = "system:serviceaccount:harvester-system:harvester-pcidevices-controller";
    public static final String NODE_LABEL = "nodename";
    public static final String PARENT_LABEL = "harvesterhci.io/parentSRIOVGPUDevice";
    public static final String DRIVER_LABEL = "sriovgpu.harvesterhci.io/driver-needed";
    public static final String SKIP_BINDING = "pcidevices.harvesterhci.io/skip-vfio-binding";
    public static final String RESOURCE_OVERRIDE = "pcidevice.harvesterhci.io/override-resource-name";
    public static final String NIC_LABEL = "harvesterhci.io/parent-sriov-network-device";
    public static final String FIRST_DRIVER = "harvesterhci.io/pcideviceDriver";
    public static final String ALLOCATION = "harvesterhci.io/deviceAllocationDetails";

    private Names() {}

    public static String device(String node, String address) {
        return node + "-" + address.replaceAll("[:.]", "");
    }
}
