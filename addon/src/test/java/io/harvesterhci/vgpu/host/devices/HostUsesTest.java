package io.harvesterhci.vgpu.host.devices;

import static io.harvesterhci.vgpu.host.devices.FakeHost.mount;
import static io.harvesterhci.vgpu.host.devices.SmallServer.HBA;
import static io.harvesterhci.vgpu.host.devices.SmallServer.NIC;
import static io.harvesterhci.vgpu.host.devices.SmallServer.NVME;
import static io.harvesterhci.vgpu.host.devices.SmallServer.XHCI;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.harvesterhci.vgpu.core.passthrough.state.ClusterUses;
import io.harvesterhci.vgpu.core.passthrough.state.DeviceInventory;
import io.harvesterhci.vgpu.core.passthrough.state.HostProtection;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import io.harvesterhci.vgpu.host.fs.HostDirectory;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.HostSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** P02: a row for each way in which a host needs a device. Whatever a row does not name must stay free. */
class HostUsesTest {
    private static final String ROUTES = "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\tMTU\n";
    private static final String POD = "/var/lib/kubelet/pods/1234/volumes/a";

    @TempDir
    Path root;

    private static Arguments row(String name, Consumer<SmallServer> change, String... expected) {
        return arguments(name, change, List.of(expected));
    }

    private static String sda(String clause) {
        return HBA + " HOST It has the disk sda, " + clause + ".";
    }

    private static String nvme(String clause) {
        return NVME + " HOST It has the disk nvme0n1, " + clause + ".";
    }

    private static String eth0(String clause) {
        return NIC + " HOST Its interface eth0 " + clause + ".";
    }

    static Stream<Arguments> mounts() {
        return Stream.of(
                row("nothing is used", it -> {}),
                row(
                        "a partition",
                        it -> it.host.mounts(mount("8:2", "/usr/local")),
                        sda("of which /usr/local is mounted")),
                row(
                        "a whole disk, with escapes",
                        it -> it.host.mounts(mount("259:0", "/my\\040$1\\134\\012x\ry")),
                        nvme("of which /my $1\\ x y is mounted")),
                row(
                        "neither bind mounts nor pods change the sentence",
                        it -> it.host.mounts(
                                "31 1 8:2 /state/opt /opt rw - ext4 /dev/sda2 rw",
                                mount("8:2", POD),
                                mount("8:2", "/usr/local"),
                                mount("8:1", "/oem")),
                        sda("of which /oem, /usr/local are mounted")),
                row("a pod's mount", it -> it.host.mounts(mount("259:0", POD)), nvme("on which a pod has a volume")),
                row(
                        "a pod's raw disk",
                        it -> it.host.mounts("31 1 0:5 /nvme0n1 " + POD + " rw - devtmpfs udev rw"),
                        nvme("on which a pod has a volume")),
                row(
                        "the end of a long table",
                        it -> it.host.mounts((FakeHost.ROOT_MOUNT + "\n").repeat(5000) + mount("8:1", "/oem")),
                        sda("of which /oem is mounted")),
                row(
                        "sources that are no disks",
                        it -> it.host.mounts(
                                "31 1 0:40 / /a rw - tmpfs  rw",
                                "32 1 0:41 / /b rw - fuse /dev/../sys rw",
                                "33 1 0:42 / /c rw - fuse /dev/é rw")),
                row(
                        "btrfs on two disks",
                        it -> {
                            it.host.mounts("31 1 0:33 /@ /data rw - btrfs /dev/sda2 rw");
                            it.host.link("sys/fs/btrfs/1b-2c/devices/nvme0n1", it.nvme + "/nvme0n1");
                        },
                        sda("of which /data is mounted"),
                        nvme("which has a mounted file system")),
                row(
                        "a mount in another namespace",
                        it -> it.host.write("sys/fs/xfs/sda1/stats", ""),
                        sda("which has a mounted file system")),
                row(
                        "swap",
                        it -> it.host.write("proc/swaps", "Filename Type Size\n/dev/sda1   partition\t8 0 -2"),
                        sda("which the host swaps to")),
                row(
                        "swap from an initrd",
                        it -> it.host.write("proc/swaps", "/sda1 partition 8 0 -2"),
                        sda("which the host swaps to")));
    }

    static Stream<Arguments> stacks() {
        return Stream.of(
                row(
                        "a root image",
                        it -> {
                            it.host.write(
                                    it.host.volume("loop0", "7:0") + "/loop/backing_file", "/run/state/active.img");
                            it.host.write("proc/1/mountinfo", mount("7:0", "/") + "\n" + mount("8:1", "/run/state"));
                        },
                        sda("of which /, /run/state are mounted")),
                row(
                        "a loop device on a disk",
                        it -> {
                            it.host.write(it.host.volume("loop0", "7:0") + "/loop/backing_file", "/dev/nvme0n1");
                            it.host.mounts(mount("7:0", "/data"));
                        },
                        nvme("of which /data is mounted")),
                row(
                        "a volume on a partition of a RAID",
                        it -> {
                            it.host.block(it.host.volume("md0", "9:0", "sda1", "nvme0n1"), "md0p1", "259:9");
                            it.host.volume("dm-0", "254:0", "md0p1");
                            it.host.mounts(mount("254:0", "/var"));
                        },
                        sda("of which /var is mounted"),
                        nvme("of which /var is mounted")),
                row(
                        "a volume that is not mounted",
                        it -> it.host.volume("dm-0", "254:0", "nvme0n1"),
                        NVME + " VOLUME It has the disk nvme0n1, which is part of the active volume dm-0."),
                row(
                        "NVMe's own multipath",
                        it -> {
                            String subsystem = "sys/devices/virtual/nvme-subsystem/nvme-subsys0";
                            it.host.block(it.host.block(subsystem, "nvme0n1", "259:0"), "nvme0n1p1", "259:1");
                            it.host.link(subsystem + "/nvme0", it.nvme);
                            it.host.mounts(mount("259:1", "/data"));
                        },
                        nvme("of which /data is mounted")),
                row(
                        "a drive behind VMD",
                        it -> {
                            String vmd = it.host.function("0000:07:00.0", "8086:28c0", "0104", "vmd");
                            it.host.block(
                                    vmd + "/pci10000:e0/10000:e0:06.0/10000:e1:00.0/nvme/nvme1", "nvme1n1", "259:5");
                            it.host.mounts(mount("259:5", "/data"));
                        },
                        "0000:07:00.0 HOST It has the disk nvme1n1, of which /data is mounted."),
                row("a disk on the network", it -> {
                    it.host.block("sys/devices/platform/host2/session1/2:0:0:1/block", "sdb", "8:16");
                    it.host.mounts(mount("8:16", "/data"));
                }));
    }

    static Stream<Arguments> harvester() {
        return Stream.of(
                row(
                        "a label",
                        it -> it.host.link("dev/disk/by-label/COS_RECOVERY", "dev/sda2"),
                        sda("which has Harvester's partition COS_RECOVERY")),
                row(
                        "the partitions' names",
                        it -> {
                            it.host.write(it.sda + "/sda1/uevent", "PARTNAME=state");
                            it.host.write(it.sda + "/sda2/uevent", "PARTNAME=persistent");
                        },
                        sda("which has Harvester's system partitions")),
                row(
                        "a guest's partitions of those names",
                        it -> {
                            it.host.write(it.sda + "/sda1/uevent", "PARTNAME=state");
                            it.host.write(it.sda + "/sda2/uevent", "PARTNAME=persistent");
                            it.host.link("dev/disk/by-label/COS_STATE", "dev/nvme0n1");
                        },
                        nvme("which has Harvester's partition COS_STATE")),
                row(
                        "Longhorn's directory",
                        it -> {
                            it.host.mounts(mount("259:0", "/disks/a"), mount("8:1", "/disks"));
                            it.longhorn("/disks/a/");
                        },
                        sda("of which /disks is mounted"),
                        nvme("of which /disks/a is mounted") + " Longhorn keeps volumes on it."),
                row("Longhorn's device", it -> it.longhorn("/dev/nvme0n1"), nvme("on which Longhorn keeps volumes")),
                row(
                        "Longhorn's link",
                        it -> {
                            it.host.link("dev/disk/by-id/wwn-0x5", "dev/sda");
                            it.longhorn("/dev/disk/by-id/wwn-0x5");
                        },
                        sda("on which Longhorn keeps volumes")),
                row("Longhorn's address", it -> it.longhorn(NVME), NVME + " HOST It is one of Longhorn's disks."),
                row(
                        "Longhorn's link that has gone",
                        it -> it.longhorn("/dev/disk/by-path/pci-" + NVME + "-nvme-1"),
                        NVME + " HOST It is one of Longhorn's disks."),
                row("nonsense from Longhorn", it -> it.longhorn("/dev/\0/../sda")));
    }

    static Stream<Arguments> links() {
        return Stream.of(
                row(
                        "the management bridge",
                        it -> it.host.over(it.host.over(it.eth0, "mgmt-bo", true), "mgmt-br", true),
                        eth0("carries the management network, mgmt-br")),
                row(
                        "the default route over a VLAN",
                        it -> {
                            it.host.over(it.eth0, "eth0.7", false);
                            it.host.write(
                                    "proc/1/net/route",
                                    ROUTES + "eth0.7\t00000000\t0100000A\t0003\t0\t0\t0\t00000000\t0");
                        },
                        eth0("carries the host's default route")),
                row(
                        "another route",
                        it -> it.host.write("proc/1/net/route", ROUTES + "eth0\t0000000A\t0\t1\t0\t0\t0\t00FFFFFF\t0"),
                        eth0("has a route of the host")),
                row("IPv6's default route", it -> it.ipv6Route("", "00"), eth0("carries the host's default route")),
                row("an IPv6 network", it -> it.ipv6Route("fd00", "40"), eth0("has a route of the host")),
                row("a link-local route", it -> it.ipv6Route("fe80", "40")),
                row("the multicast route", it -> it.ipv6Route("ff00", "08")),
                row("a bond", it -> it.host.over(it.eth0, "data-bo", true), eth0("is a member of data-bo")),
                row("a VLAN", it -> it.host.over(it.eth0, "eth0.7", false), eth0("carries eth0.7")),
                row(
                        "an uplink that is not set up yet",
                        it -> it.cluster = new ClusterUses(Map.of("eth0", "data", "../x", "other"), List.of()),
                        eth0("is an uplink of the VlanConfig data")),
                row(
                        "the management NIC's VF is free",
                        it -> {
                            it.host.over(it.eth0, "mgmt-br", true);
                            it.host.port(it.host.virtualFunction(it.nic, 0, "0000:04:10.0"), "eth0v0");
                        },
                        eth0("carries the management network, mgmt-br")),
                row(
                        "a VF that the host uses",
                        it -> it.host.over(
                                it.host.port(it.host.virtualFunction(it.nic, 0, "0000:04:10.0"), "eth0v0"),
                                "br0",
                                true),
                        NIC + " PARENT It has virtual functions.",
                        "0000:04:10.0 HOST Its interface eth0v0 is a member of br0."));
    }

    static Stream<Arguments> others() {
        String above = " HOST The USB device 0781:5567 at " + XHCI + "/2.1 is plugged into it, and is protected:"
                + " it has the disk sdb, of which /backup is mounted.";
        return Stream.of(
                row(
                        "a USB disk on a hub",
                        it -> {
                            String stick = it.host.usb(
                                    it.host.usb(it.usb, "3-2", "0424:2660", "09"), "3-2.1", "0781:5567", "08");
                            it.host.usb(it.usb + "/3-2", "3-2.2", "0529:0001", "ff");
                            it.host.block(stick + "/3-2.1:1.0/host5/5:0:0:0/block", "sdb", "8:16");
                            it.host.mounts(mount("8:16", "/backup"));
                        },
                        XHCI + above,
                        "0424:2660" + above,
                        "0781:5567 HOST It has the disk sdb, of which /backup is mounted."),
                row(
                        "a USB NIC",
                        it -> it.host.over(
                                it.host.port(it.host.usb(it.usb, "3-1", "0bda:8153", "ff") + "/3-1:1.0", "usb0"),
                                "br0",
                                true),
                        XHCI + " HOST The USB device 0bda:8153 at " + XHCI
                                + "/1 is plugged into it, and is protected: its interface usb0 is a member of br0.",
                        "0bda:8153 HOST Its interface usb0 is a member of br0."),
                row(
                        "a mediated device",
                        it -> it.host.link("sys/bus/mdev/devices/f715", it.nic + "/f715"),
                        NIC + " PARENT It has vGPUs or other mediated devices."),
                row(
                        "the chipset",
                        it -> {
                            it.host.function("0000:00:00.0", "8086:6f00", "0600", "none");
                            it.host.function("0000:00:00.2", "1022:1481", "0806", "none");
                            it.host.function("0000:00:1f.0", "8086:8d44", "0601", "lpc_ich");
                        },
                        "0000:00:00.0 HOST It is a host bridge, which the host cannot run without.",
                        "0000:00:00.2 HOST It is an IOMMU, which the host cannot run without.",
                        "0000:00:1f.0 HOST It is an ISA bridge, which the host cannot run without."));
    }

    static Stream<Arguments> unknowns() {
        String disk = " HOST The host may be using its disk ";
        String port = " HOST The host may be using its interface ";
        String noMount = ": cannot read /proc/1/mountinfo: it has a line that is no mount.";
        String noRoutes = ": cannot read /proc/1/net/route: Is a directory.";
        String noLink = " HOST The host may be using its disks: cannot read /sys/class/block/sda: not link.";
        return Stream.of(
                row(
                        "a capture has no mounts",
                        it -> it.host.remove("proc/1/mountinfo"),
                        sda("whose partitions may be mounted: there is no /proc/1/mountinfo to tell")),
                row(
                        "a mount table that is cut short",
                        it -> it.host.mounts("30 1 8:1 / /oem rw"),
                        HBA + disk + "sda" + noMount,
                        NVME + disk + "nvme0n1" + noMount),
                row(
                        "routes that cannot be read",
                        it -> it.host.spoil("proc/1/net/route"),
                        NIC + port + "eth0" + noRoutes,
                        "0000:04:00.1" + port + "eth1" + noRoutes),
                row(
                        "a disk that cannot be traced, beside a drive that a VM has",
                        it -> {
                            it.host.spoil("sys/class/block/sda");
                            it.host.function("0000:07:00.0", "144d:a808", "0108", "vfio-pci");
                        },
                        HBA + noLink,
                        NVME + noLink),
                row(
                        "a port that cannot be traced",
                        it -> it.host.spoil("sys/class/net/eth0"),
                        NIC + " HOST The host may be using its network interface:"
                                + " cannot read /sys/class/net/eth0: not link."),
                row(
                        "a port whose bond cannot be read",
                        it -> it.host.spoil(it.eth0 + "/master"),
                        NIC + port + "eth0: cannot read /sys/devices/pci0000:00/0000:00:04.0/" + NIC
                                + "/net/eth0/master: not link."));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource({"mounts", "stacks", "harvester", "links", "others", "unknowns"})
    void protectsWhatTheHostNeedsAndNothingElse(String name, Consumer<SmallServer> change, List<String> expected)
            throws IOException {
        SmallServer server = new SmallServer(root);
        change.accept(server);
        HostSnapshot snapshot = HostSnapshot.blank();

        List<String> found = protectedOn(snapshot.recording(new HostDirectory(root)), server.cluster);

        assertThat(found).containsExactlyElementsOf(expected);
        assertThat(protectedOn(DeviceSnapshots.redacted(snapshot), server.cluster))
                .as("from a bundle")
                .isEqualTo(found);
    }

    private static List<String> protectedOn(HostFiles files, ClusterUses cluster) throws IOException {
        DeviceInventory inventory = new DeviceHost(files).read(cluster);
        HostProtection protection = new HostProtection(inventory, Set.of());
        List<String> found = new ArrayList<>();
        for (PciFunction function : inventory.pci()) {
            protection
                    .of(function)
                    .ifPresent(use -> found.add(function.address() + " " + use.kind() + " " + use.description()));
        }
        for (UsbDevice device : inventory.usb()) {
            protection
                    .of(device)
                    .ifPresent(use -> found.add(device.usbId() + " " + use.kind() + " " + use.description()));
        }
        return found;
    }
}
