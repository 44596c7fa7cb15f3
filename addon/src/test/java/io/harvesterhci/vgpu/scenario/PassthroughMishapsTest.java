package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NIC_ADDRESS;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME_ADDRESS;
import static io.harvesterhci.vgpu.scenario.Passthrough.USB_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.lab.simulator.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The shortest stories in which faults and edits of whole devices meet badly. */
class PassthroughMishapsTest {
    private static final String VF_ADDRESS = "0000:05:10.0";
    private static final String VF = Passthrough.nameOf(VF_ADDRESS);

    private final World world = Passthrough.world("nvme", "x520", "usb-key", "radeon");
    private final Passthrough devices = world.passthrough;

    @Test
    void aNicThatIsPassedThroughStaysSoAfterARebootThoughItsObjectAsksForVfs() {
        devices.claim(Passthrough.nameOf(NIC_ADDRESS)).run(Duration.ofSeconds(10));
        devices.setVfs(NIC, 2).settle();

        devices.reboot().settle();

        assertThat(devices.simulator().passedThrough()).containsExactly(NIC_ADDRESS);
        assertThat(devices.state(NIC)).startsWith("PassedThrough");
    }

    @Test
    void aCountOfZeroIsKeptOnAnObjectThatHasJustBeenMadeAgain() {
        devices.setVfs(NIC, 2).settle();
        world.api.remove(SRIOVNetworkDevice.class, NIC);
        world.api.afterWrite = () -> {
            if (world.api.json(SRIOVNetworkDevice.class, NIC).isObject()) {
                world.api.afterWrite = () -> {};
                devices.setVfs(NIC, 0);
            }
        };

        assertThat(world.settle().passthrough.simulator().vfsOf(NIC_ADDRESS)).isEmpty();
    }

    @Test
    void noVmCanGetAVfWhileItsSettingsAreBeingChanged() {
        devices.setVfs(NIC, 2).settle().passthrough.claim(VF).settle();
        List<String> offeredMeanwhile = new ArrayList<>();
        world.files.beforeWrite = () -> {
            if (!devices.simulator().vfsOf(NIC_ADDRESS).get(0).trusted()) {
                offeredMeanwhile.clear();
                offeredMeanwhile.addAll(devices.healthy(devices.resourceOf(VF)));
            }
        };

        ObjectNode patch = Patches.empty();
        Patches.annotations(patch).put(Keys.VF_SETTINGS_ANNOTATION, "{\"0\":{\"trust\":true}}");
        world.api.edit(SRIOVNetworkDevice.class, NIC, patch);

        assertThat(world.settle()
                        .passthrough
                        .simulator()
                        .vfsOf(NIC_ADDRESS)
                        .get(0)
                        .trusted())
                .isTrue();
        assertThat(offeredMeanwhile).isEmpty();
        assertThat(devices.state(VF)).startsWith("Ready");
    }

    @Test
    void aDriveWhoseBindHasFailedGoesBackToItsDriverThoughItsObjectIsDeleted() {
        world.host.setFault(Fault.BIND_BUSY, true);
        devices.claim(NVME).settle();

        world.api.remove(PCIDevice.class, NVME);
        devices.release(NVME).settle();

        assertThat(devices.simulator().driverOf(NVME_ADDRESS)).isEqualTo("nvme");
        assertThat(devices.claimOf(NVME).isMissingNode()).isTrue();
    }

    @Test
    void whatIsAskedForWhileTheNodeIsDeletedIsDoneOnceItIsBack() {
        devices.setVfs(NIC, 2).passthrough.claim(NVME).settle();
        world.api.remove(Node.class, World.NODE);
        devices.setVfs(NIC, 0).passthrough.release(NVME).settle();

        world.registerNode();

        assertThat(world.settle().passthrough.simulator().driverOf(NVME_ADDRESS))
                .isEqualTo("nvme");
        assertThat(devices.simulator().vfsOf(NIC_ADDRESS)).isEmpty();
    }

    @Test
    void aNameThatWasChosenForAnUnclaimedDeviceOutlastsTheNode() {
        world.annotate(PCIDevice.class, NVME, Keys.OVERRIDE_RESOURCE_ANNOTATION, "example.org/scratch")
                .settle();

        world.api.remove(Node.class, World.NODE);
        world.settle().registerNode();

        assertThat(world.settle().passthrough.resourceOf(NVME)).isEqualTo("example.org/scratch");
    }

    @Test
    void noHostDriverIsOfferedAFunctionWhoseGroupAVmHolds() {
        String video = Passthrough.nameOf("0000:07:00.0");
        String audio = Passthrough.nameOf("0000:07:00.1");
        devices.claim(video).passthrough.claim(audio).settle().passthrough.startVm("desk", video);
        devices.release(audio).settle();

        world.host.bind("0000:07:00.1", null);
        assertThat(world.settle().passthrough.state(audio)).startsWith("InUse").contains("VM default/desk");

        devices.stopVm("desk").settle();
        assertThat(devices.simulator().driverOf("0000:07:00.1")).isEqualTo("snd_hda_intel");
    }

    @Test
    void aReplugUnderAVmIsToldAlsoIfTheKubeletWasDownThen() {
        devices.claim(USB_KEY).settle().passthrough.startVm("licence", USB_KEY);
        world.settle().kubelet.down = true;

        devices.simulator().replugUsb("1-1", "1-1");
        world.settle().kubelet.down = false;

        assertThat(world.settle().passthrough.state(USB_KEY))
                .startsWith("Replugged")
                .contains("launcher-licence");
    }

    @Test
    void aVmThatStartsJustAfterAReplugIsNotToldToRestart() {
        devices.claim(USB_KEY).settle();

        devices.simulator().replugUsb("1-1", "1-1");
        devices.startVm("licence", USB_KEY);

        assertThat(world.settle().passthrough.state(USB_KEY)).startsWith("Ready");
    }
}
