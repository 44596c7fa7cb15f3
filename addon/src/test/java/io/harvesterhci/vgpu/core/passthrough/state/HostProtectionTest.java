package io.harvesterhci.vgpu.core.passthrough.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.core.device.PciAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostProtectionTest {
    private static final HostUse DISK = new HostUse(HostUse.Kind.HOST, "It has the disk sda.");
    private static final HostUse VOLUME = new HostUse(HostUse.Kind.VOLUME, "It has a volume.");

    private static PciFunction function(int bus, String classId, Integer group, String driver) {
        return new PciFunction(
                new PciAddress(0, bus, 0, 0),
                "8086",
                "0001",
                classId,
                group,
                null,
                driver,
                "",
                null,
                List.of(),
                0,
                List.of());
    }

    private static UsbDevice usb(int bus, int number, String ports) {
        return new UsbDevice(
                "0529", "0001", bus, number, new PciAddress(0, 1, 0, 0), "0000:01:00.0/" + ports, null, null, 9);
    }

    private static HostProtection protection(Map<PciAddress, HostUse> uses, PciFunction... functions) {
        return new HostProtection(
                new DeviceInventory(List.of(functions), List.of(), Map.of(), uses, Map.of()), Set.of());
    }

    /** P03: a protected function is never taken along with its group. */
    @Test
    void aGroupHasTheStrongestUseOfItsMembers() {
        PciFunction drive = function(1, "0108", 7, "nvme");
        PciFunction controller = function(2, "0104", 7, "hpsa");
        PciFunction other = function(3, "0108", 8, "nvme");

        HostProtection protection =
                protection(Map.of(drive.address(), VOLUME, controller.address(), DISK), drive, controller, other);

        assertThat(protection.of(drive))
                .contains(new HostUse(
                        HostUse.Kind.HOST,
                        "It shares IOMMU group 7 with 0000:02:00.0, which is protected: it has the disk sda."));
        assertThat(protection.of(controller)).contains(DISK);
        assertThat(protection.of(other)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "0604, 7, pcieport, false",
        "0600, 7, , false",
        "0601, 7, lpc_ich, true",
        "0108, 7, , true",
        "0104, , hpsa, false"
    })
    void onlyAMemberThatIsInTheWayProtectsItsGroup(String classId, Integer group, String driver, boolean protects) {
        PciFunction used = function(1, classId, group, driver);
        PciFunction gpu = function(2, "0300", group, null);

        assertThat(protection(Map.of(used.address(), DISK), used, gpu).of(gpu).isPresent())
                .isEqualTo(protects);
    }

    @Test
    void aClaimedUsbDeviceProtectsItsHubsItsControllerAndThatOnesGroup() {
        PciFunction controller = function(1, "0c03", 7, "xhci_hcd");
        PciFunction mate = function(2, "0403", 7, null);
        UsbDevice key = usb(3, 4, "1.2.3");
        List<UsbDevice> hubs = List.of(usb(3, 2, "1"), usb(3, 3, "1.2"));
        List<UsbDevice> all = Stream.concat(hubs.stream(), Stream.of(key, usb(4, 2, "1"), usb(3, 5, "1.21")))
                .toList();

        HostProtection protection = new HostProtection(
                new DeviceInventory(List.of(controller, mate), all, Map.of(), Map.of(), Map.of()), Set.of(key));

        assertThat(all).filteredOn(device -> protection.of(device).isPresent()).isEqualTo(hubs);
        assertThat(protection.of(controller))
                .contains(new HostUse(
                        HostUse.Kind.PARENT,
                        "The USB device 0529:0001 at 0000:01:00.0/1.2.3 is plugged into it, and is claimed."));
        assertThat(protection.of(mate).map(HostUse::kind)).contains(HostUse.Kind.PARENT);
    }
}
