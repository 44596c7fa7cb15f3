package io.harvesterhci.vgpu.lab.harvester.stock.host;

/** A network interface of a PCI function. {@code master} is its bond or bridge, or empty. */
public record Nic(String name, String master, PciFunction function) {
    public int vfCount() {
        return function.has("sriov_numvfs") ? Integer.parseInt(function.read("sriov_numvfs")) : 0;
    }
}
