package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.USB_KEY;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.lab.browser.Browser.Device;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page of devices, and the take-over. */
class ConsoleDevicesTest extends InTheConsole {
    @Test
    void devicesAreClaimedAndReleasedAndANicGetsVfs() throws IOException {
        open(DevicesCase.runOn(Passthrough.world("nvme", "radeon", "x520", "usb-key"), "db", NVME), Device.KEYBOARD);
        browser.press("Devices");

        browser.press("Claim: " + DevicesCase.VIDEO);
        browser.awaitText("dialog", "shares its IOMMU group with " + DevicesCase.AUDIO);
        browser.photograph("devices-claim");
        browser.press("Claim");
        browser.awaitNoForm();
        browser.awaitText("main tbody", "amd.com/" + DevicesCase.VIDEO);

        browser.press("Set VFs: " + NIC);
        browser.fill("Virtual functions", "2");
        browser.awaitCount("dialog [aria-busy=false]", 1);
        browser.press("Set VFs");
        browser.awaitNoForm();
        browser.awaitText("main tbody", "2 VFs");

        browser.press("Release: " + NVME);
        browser.awaitText(ALERT, "held by VM default/db");
        browser.press("If a VM uses it, wait until it is idle");
        browser.awaitText("dialog", "VM default/db keeps " + NVME);
        browser.press("Release");
        browser.awaitText("dialog", "Saved, with a warning", "released once it is idle");
        browser.press("Close");
        browser.awaitText("main tbody", "releasing", "InUse");
        browser.photograph("devices");
        assertThat(world.passthrough.simulator().passedThrough()).hasSize(3);
    }

    @Test
    void whatADeviceCallsItselfStaysTextAndFitsAPhone() throws IOException {
        World shown = new World("a2").settle();
        String description = "<img src=x onerror=alert(1)> Key";
        shown.api.edit(USBDevice.class, USB_KEY, "status: {nodeName: node1, description: '%s'}".formatted(description));
        open(shown, Device.MOUSE);
        browser.setWidth(390);

        browser.press("Devices");

        browser.awaitText("main tbody", description);
        browser.photograph("phone-devices");
        assertThat(browser.all("main img")).isEmpty();
        assertThat(browser.overflowing("html, .box")).isEmpty();
    }

    @Test
    void aFreshInstallOffersTheTakeOverAndFollowsIt(@TempDir Path directory) throws IOException {
        World shown = withVm(World.withGpuEnabled("a2").ask(Q4, 0), "desk", Q4);
        try (AddonRelease release = new AddonRelease(shown, directory).besidePciDevices("v1.7.1")) {
            open(shown, release.terminal.api, Device.MOUSE);
            browser.awaitText("[aria-label='Next step']", "The next step is to take over", "node1");
            browser.photograph("take-over-offer");

            browser.press("Plan the take-over");
            browser.awaitText("dialog", "pcidevices-controller leaves node1", "VM default/desk on node1 runs on");
            browser.photograph("take-over-plan");
            assertThat(cluster.writes).isEmpty();
            browser.press("Take over");

            browser.awaitText("dialog", "The take-over is done");
            browser.press("Close");
            browser.awaitCount("[aria-label='Next step']", 0);
            assertThat(release.role()).isEqualTo("Owner");
        }
    }
}
