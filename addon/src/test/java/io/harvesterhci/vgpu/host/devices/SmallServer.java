package io.harvesterhci.vgpu.host.devices;

import io.harvesterhci.vgpu.core.passthrough.state.ClusterUses;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A disk with two partitions, an empty NVMe drive, a NIC with two ports, and a USB controller. */
final class SmallServer {
    static final String HBA = "0000:03:00.0";
    static final String NIC = "0000:04:00.0";
    static final String NVME = "0000:05:00.0";
    static final String XHCI = "0000:06:00.0";

    final FakeHost host;
    final String sda;
    final String nvme;
    final String nic;
    final String eth0;
    final String usb;
    ClusterUses cluster = ClusterUses.NONE;

    SmallServer(Path root) {
        host = new FakeHost(root);
        sda = host.block(host.function(HBA, "103c:3239", "0104", "hpsa") + "/host0/0:1:0:0/block", "sda", "8:0");
        host.block(sda, "sda1", "8:1");
        host.block(sda, "sda2", "8:2");
        nvme = host.function(NVME, "144d:a808", "0108", "nvme") + "/nvme/nvme0";
        host.block(nvme, "nvme0n1", "259:0");
        nic = host.function(NIC, "8086:10fb", "0200", "ixgbe");
        eth0 = host.port(nic, "eth0");
        host.port(host.function("0000:04:00.1", "8086:10fb", "0200", "ixgbe"), "eth1");
        host.write("sys/class/net/bonding_masters", "");
        usb = host.function(XHCI, "8086:8d31", "0c03", "xhci_hcd") + "/usb3";
    }

    void longhorn(String disk) {
        cluster = new ClusterUses(Map.of(), List.of(disk));
    }

    void ipv6Route(String destination, String length) {
        String zero = "0".repeat(32);
        host.write(
                "proc/1/net/ipv6_route",
                String.join(
                        " ",
                        (destination + zero).substring(0, 32),
                        length,
                        zero,
                        "00",
                        zero,
                        "00000100 00000001 00000000 00000001     eth0"));
    }
}
