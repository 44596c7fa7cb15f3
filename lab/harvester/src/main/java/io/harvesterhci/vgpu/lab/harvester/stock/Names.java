package io.harvesterhci.vgpu.lab.harvester.stock;

/** Stock's names, labels and annotations. */
final class Names {
    static final String NAMESPACE = "harvester-system";
    static final String ACCOUNT = "system:serviceaccount:harvester-system:harvester-pcidevices-controller";
    static final String NODE_LABEL = "nodename";
    static final String PARENT_LABEL = "harvesterhci.io/parentSRIOVGPUDevice";
    static final String DRIVER_LABEL = "sriovgpu.harvesterhci.io/driver-needed";
    static final String SKIP_BINDING = "pcidevices.harvesterhci.io/skip-vfio-binding";
    static final String RESOURCE_OVERRIDE = "pcidevice.harvesterhci.io/override-resource-name";
    static final String ALLOCATION = "harvesterhci.io/deviceAllocationDetails";

    private Names() {}

    static String device(String node, String address) {
        return node + "-" + address.replaceAll("[:.]", "");
    }
}
