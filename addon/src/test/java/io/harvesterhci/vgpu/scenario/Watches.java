package io.harvesterhci.vgpu.scenario;

import java.util.Map;
import java.util.Set;

/** Which kinds start which pass, as AgentWatches, ManagerWatches and the controllers have it. */
final class Watches {
    private static final Set<String> OF_A_GPU = kinds("SRIOVGPUDevice VGPUDevice MigConfiguration KubeVirt Pod");
    private static final String OF_THE_CLUSTER = "KubeVirt Node DaemonSet VGPUNode VGPUDevice VirtualMachineInstance ";
    private static final String OF_PASSTHROUGH =
            "PCIDevice PCIDeviceClaim USBDevice USBDeviceClaim SRIOVNetworkDevice ScanNode ";
    private static final String OF_PCI_DEVICES =
            OF_THE_CLUSTER + OF_PASSTHROUGH + "SRIOVGPUDevice MigConfiguration Pod ";
    private static final Map<String, Set<String>> BY_PASS = Map.of(
            "node",
            kinds("Node SRIOVGPUDevice MigConfiguration VGPUNode DaemonSet Pod"),
            Passthrough.PASS,
            kinds(OF_PASSTHROUGH + "Node SRIOVGPUDevice KubeVirt Pod VlanConfig"),
            "label",
            kinds("Node VGPUNode SRIOVGPUDevice VGPUDevice"),
            "permits",
            kinds(OF_THE_CLUSTER + OF_PASSTHROUGH + "SRIOVGPUDevice VirtualMachine VGPUPool"),
            "vms",
            kinds(OF_THE_CLUSTER + OF_PASSTHROUGH + "VirtualMachine"),
            "stock",
            kinds(OF_PCI_DEVICES),
            "pools",
            kinds(OF_PCI_DEVICES + "VirtualMachine VGPUPool VGPUCapacity PersistentVolumeClaim PersistentVolume"));

    private Watches() {}

    /** A GPU's pass is named after its object. */
    static boolean wake(String pass, String kind) {
        return BY_PASS.getOrDefault(pass, OF_A_GPU).contains(kind);
    }

    private static Set<String> kinds(String names) {
        return Set.of(names.split(" "));
    }
}
