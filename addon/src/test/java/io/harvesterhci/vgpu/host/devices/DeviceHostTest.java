package io.harvesterhci.vgpu.host.devices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.ClusterUses;
import io.harvesterhci.vgpu.core.passthrough.state.DeviceInventory;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import io.harvesterhci.vgpu.host.fs.HostDirectory;
import io.harvesterhci.vgpu.host.fs.HostSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceHostTest {
    private static final PciAddress NIC = PciAddress.parse("0000:04:00.0").orElseThrow();

    @TempDir
    Path root;

    private FakeHost host;
    private DeviceHost devices;
    private String nic;
    private String rootHub;

    @BeforeEach
    void aNicAndAUsbController() {
        host = new FakeHost(root);
        devices = new DeviceHost(new HostDirectory(root));
        nic = host.function(NIC.toString(), "8086:10FB", "0200", "ixgbe");
        rootHub = host.function("0000:06:00.0", "8086:8d31", "0c03", "xhci_hcd") + "/usb3";
    }

    /** P04: a place has no bus number below the root. */
    @Test
    void aVfIsPlacedByItsParentAndItsIndex() throws IOException {
        host.port(nic, "eth0");
        host.write(nic + "/numa_node", "1");
        List<PciAddress> vfs = new ArrayList<>();
        for (int index = 0; index < 11; index++) {
            vfs.add(new PciAddress(0, 5, index, 0));
            host.virtualFunction(nic, index, vfs.get(index).toString());
        }

        assertThat(read().at(NIC))
                .contains(new PciFunction(
                        NIC,
                        "8086",
                        "10fb",
                        "0200",
                        0,
                        1,
                        "ixgbe",
                        "pci0000:00/04.0/00.0",
                        null,
                        vfs,
                        63,
                        List.of("eth0")));
        assertThat(read().at(vfs.get(10)).orElseThrow())
                .returns("pci0000:00/04.0/00.0/vf10", PciFunction::place)
                .returns(NIC, PciFunction::parent);
    }

    @Test
    void aFurtherVfHasItsOwnDriverAndGroupAndCostsNoRead() throws IOException {
        host.virtualFunction(nic, 0, "0000:04:10.0");
        String second = host.virtualFunction(nic, 1, "0000:04:10.2");
        host.link(second + "/driver", "sys/bus/pci/drivers/vfio-pci");
        host.link(nic + "/virtfn2", "sys/devices/gone/0000:04:10.4");
        host.link("sys/bus/pci/devices/0000:04:10.4", "sys/devices/gone/0000:04:10.4");
        HostSnapshot snapshot = HostSnapshot.blank();
        devices = new DeviceHost(snapshot.recording(new HostDirectory(root)));

        assertThat(read().pci())
                .filteredOn(function -> NIC.equals(function.parent()))
                .extracting(PciFunction::identity, PciFunction::driver, PciFunction::iommuGroup)
                .containsExactly(
                        tuple("8086:10ed at pci0000:00/04.0/00.0/vf0", "ixgbevf", 2),
                        tuple("8086:10ed at pci0000:00/04.0/00.0/vf1", "vfio-pci", 3));
        assertThat(snapshot.files().keySet()).noneMatch(file -> file.contains("0000:04:10.2"));
    }

    @Test
    void anUnreadableFunctionIsReportedAndItsVfIsStillRead() throws IOException {
        host.virtualFunction(nic, 0, "0000:04:10.0");
        host.spoil(nic + "/vendor");

        assertThat(read().pci()).extracting(PciFunction::pciId).containsExactly("8086:10ed", "8086:8d31");
        assertThat(read().unreadable()).containsOnlyKeys(NIC);
        assertThat(read().unreadable().get(NIC).message()).contains(NIC + "/vendor");
    }

    @Test
    void functionsThatAreComingOrGoingAreLeftOut() throws IOException {
        host.link("sys/bus/pci/devices/0000:09:00.0", "sys/devices/gone");
        host.write(host.function("0000:04:10.0", "8086:10ed", "0200", "ixgbevf") + "/sriov_vf_msix_count", "0");
        host.virtualFunction(nic, 1, "0000:04:10.2");
        host.remove(nic + "/virtfn1");

        assertThat(read().pci()).extracting(PciFunction::pciId).containsExactly("8086:10fb", "8086:8d31");
        assertThat(read().unreadable()).isEmpty();
    }

    @Test
    void readsNoAttributeThatWaitsForADevicesLock() throws IOException {
        host.virtualFunction(nic, 0, "0000:04:10.0");
        Stream.of("sriov_numvfs", "driver_override", "uevent").forEach(name -> host.spoil(nic + "/" + name));
        String key = host.usb(rootHub, "3-2", "0529:0001", "ff");
        host.write(key + "/serial", "A1");
        HostSnapshot snapshot = HostSnapshot.blank();
        devices = new DeviceHost(snapshot.recording(new HostDirectory(root)));
        read();
        host.spoil(key + "/serial");

        assertThat(read().usb()).extracting(UsbDevice::serial).containsExactly("A1");
        assertThat(snapshot.errors()).isEmpty();
    }

    @Test
    void anotherUsbDeviceOfTheSameModelAtThatPortIsReadAnew() throws IOException {
        host.write(host.usb(rootHub, "3-2", "0529:0001", "ff") + "/serial", "A1");
        read();
        host.write(host.usb(rootHub, "3-2", "0529:0001", "ff") + "/serial", "B2");

        assertThat(read().usb())
                .containsExactly(new UsbDevice(
                        "0529", "0001", 3, 3, new PciAddress(0, 6, 0, 0), "0000:06:00.0/2", "B2", null, 0xff));
    }

    @Test
    void aUsbControllerThatIsNoPciFunctionGoesByItsName() throws IOException {
        host.usb("sys/devices/platform/dummy_hcd.0/usb1/1-1", "1-1.4", "0529:0001", "03");

        assertThat(read().usb())
                .extracting(UsbDevice::controller, UsbDevice::port)
                .containsExactly(tuple(null, "dummy_hcd.0/1.4"));
    }

    @Test
    void theControllerOfAMountedUsbDiskThatCannotBeReadIsStillProtected() throws IOException {
        String stick = host.usb(rootHub, "3-2", "0781:5567", "08");
        host.block(stick + "/3-2:1.0/host5/block", "sdb", "8:16");
        host.mounts(FakeHost.mount("8:16", "/backup"));
        host.write(stick + "/idVendor", "none");

        assertThat(read().usb()).isEmpty();
        assertThat(read().pciUses()).containsKey(new PciAddress(0, 6, 0, 0)).doesNotContainKey(NIC);
    }

    private DeviceInventory read() throws IOException {
        return devices.read(ClusterUses.NONE);
    }
}
