package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME_ADDRESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.entry;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.external.LonghornNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.deviceplugin.Resource;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.lab.simulator.Fault;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.kubevirt.v1.KubeVirt;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PciPassthroughTest {
    private static final String PINNED = "samsung.com/" + NVME;
    private static final String TWIN_ADDRESS = "0000:16:00.0";
    private static final String TWIN = "node1-000016000";

    private World world = Passthrough.world("nvme", "nvme", "radeon");
    private Passthrough devices = world.passthrough;

    @AfterEach
    void nothingWasTakenFromAVmOrFromTheHost() {
        assertThat(world.journal).noneMatch(line -> line.startsWith("VIOLATION") || line.startsWith("new_id"));
    }

    @Test
    void everyFunctionButTheBridgesIsListedWithHarvestersFields() {
        JsonNode device = devices.device(NVME);

        assertThat(device.at("/metadata/labels/nodename").asText()).isEqualTo("node1");
        assertThat(device.at("/metadata/annotations")
                        .path(Keys.HOST_DRIVER_ANNOTATION)
                        .asText())
                .isEqualTo("nvme");
        assertThat(device.path("status")
                        .propertyStream()
                        .map(field -> field.getKey() + "=" + field.getValue().asText()))
                .contains(
                        "address=0000:06:00.0",
                        "nodeName=node1",
                        "vendorId=144d",
                        "deviceId=a808",
                        "classId=0108",
                        "kernelDriverInUse=nvme");
        assertThat(device.at("/status/description").asText()).startsWith("Non-Volatile memory controller: Samsung");
        assertThat(devices.resourceOf(NVME)).startsWith("samsung.com/NVME_SSD").isEqualTo(devices.resourceOf(TWIN));
        assertThat(world.api.list("PCIDevice"))
                .noneMatch(each -> each.at("/status/classId").asText().equals("0604"));
        assertThat(world.journal).containsExactly("driver READY");
    }

    // P01
    @Test
    void eachOfTwoIdenticalDrivesGetsAResourceOfItsOwn() {
        devices.claim(NVME);
        devices.claim(TWIN).settle();

        assertThat(devices.healthy(PINNED)).containsExactly(NVME_ADDRESS);
        assertThat(devices.startVm("db", TWIN))
                .containsExactly(entry("PCI_RESOURCE_SAMSUNG_COM_NODE1-000016000", TWIN_ADDRESS));
        assertThat(world.permitList().findValuesAsText("resourceName")).containsExactly(PINNED, "samsung.com/" + TWIN);
        assertThat(devices.claimOf(NVME).at("/status/passthroughEnabled").asBoolean())
                .isTrue();
        assertThat(world.settle()
                        .passthrough
                        .entry(TWIN)
                        .at("/holder/virtualMachine")
                        .asText())
                .isEqualTo("db");
    }

    @Test
    void nothingIsBoundBeforeKubeVirtPermitsIt() {
        world.managerUp = false;

        devices.claim(NVME).settle();

        assertThat(devices.state(NVME)).startsWith("WaitingForPermit");
        assertThat(devices.simulator().driverOf(NVME_ADDRESS)).isEqualTo("nvme");
    }

    @Test
    void aReleasedDriveGoesBackToItsDriverAndLeavesNothingBehind() {
        JsonNode before = devices.device(NVME);
        devices.claim(NVME).settle();

        devices.release(NVME).settle();

        assertThat(devices.simulator().overrideOf(NVME_ADDRESS)).isEmpty();
        assertThat(devices.claimOf(NVME).isMissingNode()).isTrue();
        assertThat(devices.device(NVME).path("status")).isEqualTo(before.path("status"));
        assertThat(devices.device(NVME).at("/metadata/annotations")).isEqualTo(before.at("/metadata/annotations"));
        assertThat(world.kubelet.resources).isEmpty();
        assertThat(world.permitList().isMissingNode()).isTrue();
    }

    // P11
    @Test
    void aHeldDriveOutlastsItsClaimUntilItsVmHasEnded() {
        devices.claim(NVME).settle().passthrough.startVm("db", NVME);

        devices.release(NVME).settle();
        assertThat(devices.state(NVME)).startsWith("InUse").contains("VM default/db");

        devices.forceDelete("db").settle();
        assertThat(devices.state(NVME)).startsWith("StillOpen");
        assertThat(devices.healthy(PINNED)).isEmpty();

        devices.stopVm("db").settle();
        assertThat(devices.simulator().driverOf(NVME_ADDRESS)).isEqualTo("nvme");
    }

    @Test
    void anAllocationAfterTheLastQuestionAboutHoldersStillStopsARelease() {
        devices.claim(NVME).settle();
        Resource plugin = world.kubelet.resources.get(PINNED);
        devices.release(NVME);
        while (!devices.healthy(PINNED).isEmpty()) {
            world.run(Duration.ofMillis(100));
        }
        world.run(Duration.ofMillis(500));

        world.kubelet.afterAnswering = () -> {
            world.kubelet.afterAnswering = () -> {};
            assertThatCode(() -> plugin.allocator().allocate(List.of(NVME_ADDRESS)))
                    .doesNotThrowAnyException();
        };
        world.run(Duration.ofSeconds(1));

        assertThat(devices.simulator().passedThrough()).containsExactly(NVME_ADDRESS);
    }

    @Test
    void nothingIsBoundOrUnboundWhileTheKubeletCannotBeAsked() {
        devices.claim(NVME).settle();
        world.kubelet.down = true;

        devices.release(NVME);
        devices.claim(TWIN).settle();

        assertThat(List.of(devices.state(NVME), devices.state(TWIN)))
                .allMatch(state -> state.startsWith("HolderUnknown"));
        assertThat(devices.simulator().passedThrough()).containsExactly(NVME_ADDRESS);
    }

    @Test
    void aClaimThatIsRemovedByForceStillGivesItsDriveBack() {
        devices.claim(NVME).settle();

        world.api.remove(PCIDeviceClaim.class, NVME);

        assertThat(world.settle().passthrough.simulator().driverOf(NVME_ADDRESS))
                .isEqualTo("nvme");
    }

    // P02
    @ParameterizedTest
    @CsvSource({"0000:03:00.0, sda", "0000:04:00.0, mgmt-br"})
    void theHostsDiskAndUplinkAreRefusedWithWhatUsesThem(String address, String use) {
        String name = Passthrough.nameOf(address);
        assertThat(devices.entry(name).path("protected").asText()).contains(use);

        devices.claim(name).settle();

        assertThat(devices.state(name)).startsWith("Suspended").contains(use);
        assertThat(devices.simulator().passedThrough()).isEmpty();
    }

    @Test
    void aRefusedDriveIsNotTakenEarlyInTheNextBoot() {
        devices.simulator().mount(NVME_ADDRESS, "/var/lib/harvester/extra-disks/a");
        devices.claim(NVME).settle();

        devices.reboot().settle();
        assertThat(devices.simulator().passedThrough()).isEmpty();

        world.annotate(PCIDeviceClaim.class, NVME, Keys.SUSPENDED_ANNOTATION, null)
                .settle();
        assertThat(devices.state(NVME)).startsWith("Ready");
    }

    @Test
    void aDriveThatIsMountedJustBeforeItsBindIsLeftAlone() {
        world.files.beforeWrite = () -> {
            world.files.beforeWrite = () -> {};
            devices.simulator().mount(NVME_ADDRESS, "/mnt");
        };

        devices.claim(NVME).settle();

        assertThat(devices.state(NVME)).contains("/mnt");
        assertThat(devices.simulator().passedThrough()).isEmpty();
    }

    @Test
    void aDriveThatLonghornHasIsProtectedThoughNothingMountsIt() {
        LonghornNode disks = new LonghornNode();
        disks.setMetadata(new ObjectMetaBuilder().withName("node1").build());
        disks.setSpec(new LonghornNode.Spec(Map.of("fast", new LonghornNode.Disk(NVME_ADDRESS))));
        devices.longhorn = Store.of(List.of(disks));
        world.restartAgent();

        assertThat(devices.claim(NVME).settle().passthrough.state(NVME)).contains("Longhorn");
        assertThat(devices.simulator().passedThrough()).isEmpty();
    }

    // P03
    @Test
    void aGroupThatIsNotViableNamesWhatIsInTheWayAndIsHeldAsAWhole() {
        String video = "node1-000007000";
        String audio = "node1-000007001";

        devices.claim(video).settle();
        assertThat(devices.state(video)).startsWith("GroupNotViable").contains("0000:07:00.1 (snd_hda_intel)");
        assertThat(devices.healthy(devices.resourceOf(video))).isEmpty();

        devices.claim(audio).settle().passthrough.startVm("desk", video);
        devices.release(audio).settle();
        assertThat(devices.state(audio)).startsWith("InUse").contains("VM default/desk");
        assertThat(devices.healthy(devices.resourceOf(audio))).isEmpty();
    }

    // P03
    @Test
    void aDriveThatABootPutsInTheSystemDisksGroupIsNotTaken() {
        devices.claim(NVME).settle().passthrough.simulator().mergeGroups(NVME_ADDRESS, HostDevices.SYSTEM_DISK);

        devices.reboot().settle();

        assertThat(devices.state(NVME)).startsWith("Protected").contains(HostDevices.SYSTEM_DISK);
        assertThat(devices.simulator().passedThrough()).isEmpty();
    }

    // P04
    @Test
    void anotherDriveAtAClaimedAddressIsLeftAloneAndTheClaimSaysWhereItsOwnWent() {
        devices.claim(NVME).settle().passthrough.simulator().renumber(NVME_ADDRESS, "nvme");

        devices.reboot().settle();

        assertThat(devices.state(NVME)).startsWith("DeviceChanged").contains("It is now at 0000:07:00.0");
        assertThat(devices.simulator().passedThrough()).isEmpty();
        assertThat(devices.release(NVME).settle().passthrough.claimOf(NVME).isMissingNode())
                .isTrue();
    }

    // P05
    @Test
    void bindingsReturnAfterARebootWithoutTheManagerAndWhileTheKubeletListsTheOldPod() {
        devices.claim(NVME).settle();
        world.managerUp = false;
        world.kubelet.assignments.add(new Assignment("default", "launcher-db", PINNED, NVME_ADDRESS));

        devices.reboot().settle();

        assertThat(devices.healthy(PINNED)).containsExactly(NVME_ADDRESS);
    }

    // P06
    @Test
    void aClaimWithoutAnOwnerGetsItsDevice() {
        world.api.edit(PCIDeviceClaim.class, NVME, "spec: {nodeName: node1, address: '0000:06:00.0'}");

        assertThat(world.settle().passthrough.state(NVME)).startsWith("Ready");
        assertThat(devices.claimOf(NVME).at("/metadata/ownerReferences/0/uid"))
                .isEqualTo(devices.device(NVME).at("/metadata/uid"));
    }

    @Test
    void aClaimThatMeansNoOneDeviceSaysSo() {
        world.api.edit(PCIDeviceClaim.class, NVME, "spec: {nodeName: node1, address: '0000:16:00.0'}");
        world.api.edit(PCIDeviceClaim.class, "my-drive", "spec: {nodeName: node1, address: '0000:16:00.0'}");

        assertThat(world.settle().passthrough.state(NVME)).startsWith("InvalidSpec");
        assertThat(devices.state("my-drive")).startsWith("DeviceMissing");
        assertThat(devices.simulator().passedThrough()).isEmpty();
    }

    // P07
    @Test
    void aBindThatFailsIsShownAndTriedAgainAndNothingIsOfferedMeanwhile() {
        world.host.setFault(Fault.BIND_BUSY, true);

        devices.claim(NVME).settle();
        assertThat(devices.state(NVME)).startsWith("BindFailed").containsIgnoringCase("busy");
        assertThat(devices.healthy(PINNED)).isEmpty();
        assertThat(devices.claimOf(NVME).at("/status/passthroughEnabled").asBoolean())
                .isFalse();

        world.host.setFault(Fault.BIND_BUSY, false);
        assertThat(world.settle().passthrough.healthy(PINNED)).hasSize(1);
    }

    @Test
    void aNodeThatCannotLoadVfioKeepsItsDriveOnTheHost() {
        world.host.setFault(Fault.MODPROBE_FAILS, true);

        assertThat(devices.claim(NVME).settle().passthrough.state(NVME)).startsWith("NoVFIO");
        assertThat(devices.simulator().driverOf(NVME_ADDRESS)).isEqualTo("nvme");
    }

    // P09
    @Test
    void aPermitEntryThatIsRemovedComesBack() {
        devices.claim(NVME).settle();

        world.api.edit(
                KubeVirt.class, "kubevirt", "spec: {configuration: {permittedHostDevices: {pciHostDevices: []}}}");

        assertThat(world.settle().permitList().findValuesAsText("pciVendorSelector"))
                .containsExactly("144d:a808");
    }

    @Test
    void aFunctionThatAnotherPluginOrVirtHandlerServesIsLeftAlone() {
        world.kubelet.ofOtherPlugins.put("example.com/drives", Set.of(NVME_ADDRESS));
        world.api.edit(KubeVirt.class, "kubevirt", """
                spec: {configuration: {permittedHostDevices: {pciHostDevices: [
                  {pciVendorSelector: '1002:67DF', resourceName: amd.com/rx}]}}}
                """);

        devices.claim("node1-000007000");
        devices.claim(NVME).settle();

        assertThat(devices.state(NVME)).startsWith("ServedElsewhere").contains("example.com/drives");
        assertThat(devices.state("node1-000007000")).startsWith("PermitConflict");
        assertThat(devices.simulator().passedThrough()).isEmpty();
    }

    @Test
    void anAgentThatIsKilledAtAnyWriteFinishesAClaimAndItsRelease() {
        boolean killed = true;
        for (int survived = 0; killed; survived++) {
            AtomicInteger left = new AtomicInteger(survived);
            Runnable kill = () -> {
                if (left.getAndDecrement() == 0) {
                    throw new World.Killed();
                }
            };
            world.files.afterWrite = kill;
            world.api.afterWrite = kill;

            assertThat(devices.claim(NVME).settle().passthrough.healthy(PINNED)).hasSize(1);
            assertThat(devices.release(NVME).settle().passthrough.simulator().driverOf(NVME_ADDRESS))
                    .isEqualTo("nvme");
            assertThat(devices.claimOf(NVME).isMissingNode()).isTrue();
            killed = left.get() < 0;
        }
    }

    @Test
    void nothingIsWrittenAtRestEvenUnderSchemasWithoutConditions() {
        world = new World("nvme", "usb-key", "i350");
        world.api.dropsConditions = true;
        devices = world.passthrough.switchOn().settle().passthrough;
        devices.claim(Passthrough.USB_KEY);
        devices.claim(NVME).settle().passthrough.startVm("db", NVME, Passthrough.USB_KEY);
        world.settle().api.writes.clear();
        world.journal.clear();

        world.run(Duration.ofMinutes(3));

        assertThat(world.api.writes).isEmpty();
        assertThat(world.journal).isEmpty();
    }
}
