package io.harvesterhci.vgpu.lab.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.harvesterhci.vgpu.lab.kernel.Host.Part;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What Linux does when a PCI function changes drivers, and when a USB device is plugged in again. */
abstract class PassthroughContract extends HostContract {
    private static final String VFIO = "bus/pci/drivers/vfio-pci/";
    private static final String ABSENT = "No such device";

    private final String drive;
    private final Map<String, String> hostDrivers = new HashMap<>();

    PassthroughContract(Host host) {
        super(host);
        drive = host.addressOf(Part.DRIVE);
    }

    @BeforeEach
    void loadVfio() throws IOException {
        host.modprobe("vfio-pci");
    }

    @AfterEach
    void giveEverythingBack() throws IOException {
        closeAll();
        for (String address : hostDrivers.keySet()) {
            host.rebind(address, "");
            assertThat(driverOf(address)).isEqualTo(hostDrivers.get(address));
        }
    }

    @Test
    void anOverrideMovesOneFunctionAtItsNextProbeAndItsDiskGoesMeanwhile() throws IOException {
        String disk = host.diskOf(drive);
        int earlier = host.ueventsOf(drive).size();
        int earlierOfDisk = host.ueventsOf(disk).size();
        assertThat(host.list("class/block")).contains(disk);

        host.write(function(drive) + "driver_override", "vfio-pci");
        host.write(Host.PROBE, drive);
        assertThat(driverOf(drive)).isEqualTo("nvme");

        passThrough(drive);
        assertThat(host.list(VFIO)).contains(drive).doesNotContain(host.addressOf(Part.TWIN));
        assertThat(host.list(function(drive))).contains("vfio-dev").doesNotContain("nvme");
        assertThat(host.list("class/block")).doesNotContain(disk);
        open(drive).run();

        host.rebind(drive, "");
        assertThat(host.read(function(drive) + "driver_override")).isEqualTo("(null)");
        assertThat(host.list("class/block")).contains(host.diskOf(drive));
        eventually(() -> assertThat(host.ueventsOf(drive).stream().skip(earlier))
                .containsExactly("unbind", "bind", "unbind", "bind"));
        assertThat(host.ueventsOf(disk).stream().skip(earlierOfDisk)).startsWith("remove");
    }

    @Test
    void aBindSaysWhyItFailsAndAProbeDoesNot() throws IOException {
        unbind(drive);
        assertThatThrownBy(() -> host.write(VFIO + "bind", drive)).hasMessageEndingWith(ABSENT);

        host.write(function(drive) + "driver_override", "absent");
        host.write(Host.PROBE, drive);

        assertThat(host.list(function(drive))).doesNotContain("driver");
        assertThatThrownBy(() -> host.write("bus/pci/drivers/nvme/bind", drive)).hasMessageEndingWith(ABSENT);
        assertThatThrownBy(() -> host.write(Host.PROBE, "0000:77:00.0")).hasMessageEndingWith(ABSENT);
    }

    @Test
    void aNewIdTakesEveryTwinWithNoDriverAndItsRemovalUnbindsNone() throws IOException {
        String twin = host.addressOf(Part.TWIN);
        String id = host.read(function(drive) + "vendor") + " " + host.read(function(drive) + "device");
        unbind(drive);
        unbind(twin);

        host.write(VFIO + "new_id", id);
        assertThat(host.list(VFIO)).contains(drive, twin);
        assertThatThrownBy(() -> host.write(VFIO + "new_id", id)).hasMessageEndingWith("File exists");

        // Of two drivers, the one that was loaded first gets it.
        host.rebind(twin, "");
        assertThat(driverOf(twin)).isEqualTo("nvme");

        host.write(VFIO + "remove_id", id);
        assertThat(driverOf(drive)).isEqualTo("vfio-pci");
        assertThatThrownBy(() -> host.write(VFIO + "remove_id", id)).hasMessageEndingWith(ABSENT);
    }

    @Test
    void aGroupBelongsEitherToTheHostOrToOneVm() throws IOException {
        String first = host.addressOf(Part.FIRST_OF_GROUP);
        String second = host.addressOf(Part.SECOND_OF_GROUP);
        String hostBind = "bus/pci/drivers/" + driverOf(second) + "/bind";
        assertThat(host.list(function(first) + "iommu_group/devices")).containsExactly(first, second);

        passThrough(first);
        assertThatThrownBy(() -> open(first)).hasMessageContaining("is not viable");

        unbind(second);
        open(first);
        assertThatThrownBy(() -> host.write(hostBind, second)).hasMessageEndingWith(BUSY);
        assertThatThrownBy(() -> host.write(Host.PROBE, second)).hasMessageEndingWith(INVALID);

        passThrough(second);
        assertThatThrownBy(() -> open(second)).hasMessageEndingWith(BUSY);
    }

    @Test
    void unbindingAnOpenFunctionWaitsAndSoDoesItsNextBind() throws IOException {
        passThrough(drive);
        Runnable close = open(drive);

        BooleanSupplier unbound = host.beginWrite(VFIO + "unbind", drive);

        eventually(() -> assertThat(host.list(function(drive))).doesNotContain("driver", "vfio-dev"));
        BooleanSupplier bound = host.beginWrite(VFIO + "bind", drive);
        assertBlocked(unbound, bound);

        close.run();
        awaitEnd(unbound, bound);
        assertThat(driverOf(drive)).isEqualTo("vfio-pci");
    }

    @Test
    void aUsbDeviceKeepsOnlyItsSerialNumberOverAReplug() throws IOException {
        String before = "bus/usb/devices/1-1/";
        String after = "bus/usb/devices/1-2/";
        int number = Integer.parseInt(host.read(before + "devnum"));

        host.replugUsb("1-1", "1-2");

        eventually(() -> assertThat(host.ueventsOf("1-2")).containsExactly("add", "change", "bind"));
        eventually(() -> assertThat(host.ueventsOf("1-1")).endsWith("unbind", "remove"));
        assertThat(host.list("bus/usb/devices"))
                .contains("usb1", "1-2", "1-2:1.0")
                .doesNotContain("1-1");
        assertThat(host.read(after + "serial")).isEqualTo("KEY0001");
        assertThat(host.read(after + "devnum")).isEqualTo(String.valueOf(number + 1));
        assertThat(host.read(after + "uevent")).contains("DEVNAME=bus/usb/001/%03d".formatted(number + 1));
    }

    private void passThrough(String address) throws IOException {
        remember(address);
        host.rebind(address, "vfio-pci");
    }

    private void unbind(String address) throws IOException {
        remember(address);
        host.write(function(address) + "driver/unbind", address);
    }

    private void remember(String address) throws IOException {
        if (!hostDrivers.containsKey(address)) {
            hostDrivers.put(address, driverOf(address));
        }
    }

    private String driverOf(String address) throws IOException {
        return host.linkName(function(address) + "driver");
    }
}
