package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.USB_KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsbPassthroughTest {
    private static final String RESOURCE = "kubevirt.io/" + USB_KEY;
    private static final String MOUSE = "node1-046d-c077-001003";

    private final World world = Passthrough.world("usb-key", "usb-mouse");
    private final Passthrough devices = world.passthrough;

    @Test
    void aClaimedDeviceIsPermittedAndGivenToQemuAsHarvestersPagesExpect() {
        devices.claim(USB_KEY).settle();

        assertThat(devices.startVm("licence", USB_KEY))
                .containsExactly(entry("USB_RESOURCE_KUBEVIRT_IO_NODE1-064F-2AF9-001002", "1:2"));
        assertThat(devices.givenToQemu).containsExactly("/dev/bus/usb/001/002");
        assertThat(world.permitList().path("usb"))
                .isEqualTo(FakeApiServer.yaml("[{selectors: [{vendor: 064f, product: 2af9}], resourceName: " + RESOURCE
                        + ", externalResourceProvider: true}]"));
        assertThat(devices.device(USB_KEY).at("/status/enabled").asBoolean()).isTrue();
        assertThat(devices.claimOf(USB_KEY).at("/status/nodeName").asText()).isEqualTo("node1");
        assertThat(devices.entry(Passthrough.nameOf(HostDevices.USB_CONTROLLER)).has("protected"))
                .isTrue();
    }

    @Test
    void whatIsPluggedInIsListedWithoutWaitingForARescan() {
        devices.simulator().plugUsb("1-5", "KEY0009");

        assertThat(world.run(Duration.ZERO).api.list("USBDevice")).hasSize(3).allMatch(device -> device.has("status"));
    }

    @Test
    void aReplugUnderAVmKeepsTheObjectAndSaysThatTheVmMustRestart() {
        devices.claim(USB_KEY).settle().passthrough.startVm("licence", USB_KEY);
        world.settle();

        devices.simulator().replugUsb("1-1", "1-6");
        assertThat(world.settle().passthrough.state(USB_KEY))
                .startsWith("Replugged")
                .contains("launcher-licence");
        assertThat(world.api.list("USBDevice")).hasSize(2);

        devices.stopVm("licence").settle();
        assertThat(devices.startVm("licence", USB_KEY)).containsValue("1:4");
    }

    // P10
    @Test
    void aDeviceThatMovesWhileTheNodeIsOffIsKnownByItsSerialNumber() {
        devices.claim(USB_KEY).settle().passthrough.simulator().moveUsbWhileOff("1-1", "1-6");

        devices.reboot().settle();

        assertThat(devices.healthy(RESOURCE)).containsExactly(USB_KEY);
        assertThat(devices.device(USB_KEY)
                        .at("/metadata/annotations")
                        .path(Keys.USB_PORT_ANNOTATION)
                        .asText())
                .endsWith("/6");
        assertThat(world.api.list("USBDevice")).hasSize(2);
    }

    // P10
    @Test
    void oneWithoutASerialNumberIsKnownByItsPortAndCanBeReleasedWhenItIsMissing() {
        devices.claim(MOUSE).settle().passthrough.simulator().replugUsb("1-2", "1-2");
        assertThat(world.settle().passthrough.state(MOUSE)).startsWith("Ready");

        devices.simulator().replugUsb("1-2", "1-6");
        assertThat(world.run(Duration.ofMinutes(11)).passthrough.state(MOUSE)).startsWith("DeviceMissing");
        assertThat(devices.device(MOUSE).at("/status/status").asText()).isEqualTo("orphaned");

        devices.release(MOUSE).run(Duration.ofMinutes(11));
        assertThat(List.of(devices.claimOf(MOUSE), devices.device(MOUSE))).allMatch(JsonNode::isMissingNode);
    }

    @Test
    void anotherKeyOfTheSameMakeNeverGetsAClaimedOnesObject() {
        devices.claim(USB_KEY).settle().passthrough.simulator().unplugUsb("1-1");
        devices.simulator().plugUsb("1-1", "KEY0009");

        devices.reboot().settle();

        assertThat(devices.healthy(RESOURCE)).isEmpty();
        assertThat(world.api.list("USBDevice")).hasSize(3);
    }

    @Test
    void aDeviceThatAVmStillHasOpenIsGivenToNoOther() {
        devices.claim(USB_KEY).settle().passthrough.startVm("licence", USB_KEY);

        devices.forceDelete("licence");

        assertThatThrownBy(
                        () -> world.kubelet.resources.get(RESOURCE).allocator().allocate(List.of(USB_KEY)))
                .hasMessageContaining("still open");
    }
}
