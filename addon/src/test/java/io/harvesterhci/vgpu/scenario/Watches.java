package io.harvesterhci.vgpu.scenario;

import java.util.Map;
import java.util.Set;

/** Which kinds start which pass, as AgentService and ManagerService have it. */
final class Watches {
    private static final Set<String> OF_A_CARD = kinds("SRIOVGPUDevice VGPUDevice MigConfiguration KubeVirt Pod");
    private static final String OF_THE_FLEET = "KubeVirt Node DaemonSet VGPUNode VGPUDevice VirtualMachineInstance ";
    private static final String OF_STOCK = OF_THE_FLEET
            + "SRIOVGPUDevice MigConfiguration Pod PCIDevice PCIDeviceClaim USBDeviceClaim SRIOVNetworkDevice ";
    private static final Map<String, Set<String>> BY_PASS = Map.of(
            "node", kinds("Node SRIOVGPUDevice MigConfiguration VGPUNode DaemonSet Pod"),
            "label", kinds("Node VGPUNode SRIOVGPUDevice VGPUDevice"),
            "permits", kinds(OF_THE_FLEET + "SRIOVGPUDevice VirtualMachine VGPUPool"),
            "vms", kinds(OF_THE_FLEET + "VirtualMachine"),
            "stock", kinds(OF_STOCK),
            "pools", kinds(OF_STOCK + "VirtualMachine VGPUPool VGPUCapacity PersistentVolumeClaim PersistentVolume"));

    private Watches() {}

    /** A card's pass is named after its object. */
    static boolean wake(String pass, String kind) {
        return BY_PASS.getOrDefault(pass, OF_A_CARD).contains(kind);
    }

    private static Set<String> kinds(String names) {
        return Set.of(names.split(" "));
    }
}
