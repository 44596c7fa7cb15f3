package io.harvesterhci.vgpu.core.passthrough.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsbIdentityTest {
    @Test
    void devicesThatShareASerialNumberAreToldApartByTheirPorts() {
        List<UsbIdentity> objects = List.of(known("a", "1"), known("b", "2"));

        assertThat(UsbIdentity.match(objects, List.of(plugged("2", 5)))).containsOnlyKeys("b");
        assertThat(UsbIdentity.match(objects, List.of(plugged("2", 5), plugged("7", 6))))
                .containsOnly(entry("a", plugged("7", 6)), entry("b", plugged("2", 5)));
    }

    @Test
    void anObjectThatKnowsOnlyAnOldPathDoesNotGuessBetweenTwoDevices() {
        UsbIdentity old = new UsbIdentity("a", "064f:2af9", null, null, "/dev/bus/usb/001/002");

        assertThat(UsbIdentity.match(List.of(old), List.of(plugged("1", 5), plugged("2", 6))))
                .isEmpty();
    }

    private static UsbIdentity known(String name, String port) {
        return new UsbIdentity(name, "064f:2af9", "0000", port, null);
    }

    private static UsbDevice plugged(String port, int number) {
        return new UsbDevice("064f", "2af9", 1, number, null, port, "0000", null, 0);
    }
}
