package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME_ADDRESS;
import static io.harvesterhci.vgpu.scenario.Passthrough.USB_KEY;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The three commands with a real agent, under a VM that has a drive, a USB device and a virtual function. */
class PassthroughHandoverTest {
    private static final String VF = "node1-000005100";

    private final World world = Passthrough.world("nvme", "x520", "usb-key");
    private final Passthrough devices = world.passthrough;
    private AddonRelease release;

    @BeforeEach
    void install(@TempDir Path directory) throws IOException {
        release = new AddonRelease(world, directory);
    }

    @AfterEach
    void close() {
        release.close();
    }

    @Test
    void takingOverAndUninstallingTouchNoDeviceAndKeepWhatEachNeeds() {
        List<String> resources = startVm();
        release.besidePciDevices("v1.8.1");
        world.journal.clear();

        assertThat(release.succeed("take-over --all --yes")).contains("VM default/db", NVME, USB_KEY, VF);
        assertThat(world.kubelet.resources.keySet()).containsExactlyInAnyOrderElementsOf(resources);
        assertThat(release.succeed("uninstall --yes")).contains(resources).contains("of PCIDevice " + NVME);

        assertThat(world.journal).noneMatch(line -> line.matches(".*(bind|numvfs).*"));
        assertThat(devices.simulator().passedThrough()).hasSize(2);
        assertThat(devices.simulator().overrideOf(NVME_ADDRESS)).isEmpty();
        assertThat(world.permitList().findValuesAsText("resourceName")).containsExactlyInAnyOrderElementsOf(resources);
        assertThat(devices.device(NVME).at("/metadata/annotations").toString())
                .contains(Keys.OVERRIDE_RESOURCE_ANNOTATION)
                .doesNotContain("vgpu.harvesterhci.io");
        assertThat(devices.claimOf(NVME).at("/metadata/finalizers")).hasSize(1);
    }

    @Test
    void uninstallIsRefusedWhereNothingOrAnOldPciDevicesWouldFollow() {
        startVm();
        assertThat(release.refusalOf("uninstall --yes")).contains("VM default/db", "no pcidevices-controller");

        release.besidePciDevices("v1.7.1").succeed("take-over --all --yes");

        assertThat(release.refusalOf("uninstall --yes")).contains("rename " + NVME + ", in use by VM default/db");
    }

    @Test
    void aDeviceThatAProcessHasOpenWithoutAClaimKeepsTheNodeUntilItIsClosed() throws Errno {
        release.besidePciDevices("v1.8.1").succeed("take-over --all --yes");
        world.host.bind(NVME_ADDRESS, "vfio-pci");
        world.settle();
        Runnable close = world.host.open(NVME_ADDRESS, "spdk");
        world.settle();

        assertThat(release.refusalOf("hand-back --all --yes")).contains("unbind " + NVME, "without a claim");
        close.run();
        world.settle();
        release.succeed("hand-back --all --yes");
    }

    private List<String> startVm() {
        devices.setVfs(NIC, 2).settle();
        List<String> names = List.of(NVME, USB_KEY, VF);
        names.forEach(devices::claim);
        world.settle();
        devices.startVm("db", NVME, USB_KEY, VF);
        List<String> resources = names.stream().map(devices::resourceOf).toList();
        String entries =
                resources.stream().map(name -> "{deviceName: " + name + "}").collect(joining(", "));
        world.api.edit(VirtualMachineInstance.class, "db", """
                metadata: {namespace: default}
                spec: {domain: {devices: {hostDevices: [%s]}}}
                status: {phase: Running, nodeName: node1}""".formatted(entries));
        world.settle();
        return resources;
    }
}
