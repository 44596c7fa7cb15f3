package io.harvesterhci.vgpu.lab.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the real kernel cannot be made to show. The rest is in the contract that the simulator shares with it. */
class PassthroughTest {
    private static final String NIC = "0000:05:00.0";
    private static final String VF = "0000:05:10.0";
    private static final String NVME = "0000:06:00.0";
    private static final String GPU = "0000:08:00.0";

    private final List<String> journal = new ArrayList<>();
    private NvidiaHost host =
            new NvidiaHost(List.of("a2", "x520", "nvme", "radeon", "usb-key", "usb-mouse"), journal::add);

    @Test
    void aWholeGpuGoesToAVmAndBackToItsDriver() throws Errno {
        run("driver ready");

        passThrough(GPU);
        Runnable close = host.open(GPU, "vm");
        assertThat(host.openers()).map(Opener::node).containsExactly("/dev/vfio/0");
        assertThat(devices().nodes()).contains("/dev/vfio/0");
        close.run();
        rebind(GPU, "\n");

        assertThat(journal)
                .containsExactly(
                        "driver READY",
                        "modprobe vfio-pci",
                        "override " + GPU + " vfio-pci",
                        "unbind " + GPU + " nvidia",
                        "bind " + GPU + " vfio-pci",
                        "open " + GPU + " vm",
                        "close " + GPU,
                        "override " + GPU + " none",
                        "unbind " + GPU + " vfio-pci",
                        "bind " + GPU + " nvidia");
    }

    @Test
    void anOverrideKeepsAGpuFromADriverThatStartsLater() throws Errno {
        write(GPU + "/driver_override", "vfio-pci");

        run("driver ready");
        assertThat(devices().driverOf(GPU)).isEmpty();

        run("modprobe vfio-pci");
        assertThat(devices().passedThrough()).containsExactly(GPU);
    }

    @Test
    void recordsWhatIsTakenFromTheHostOrFromAVm() throws Errno {
        devices().setVfCount(NIC, 1);
        passThrough(VF);
        passThrough(NVME);
        for (String id : List.of(VF, NVME, "1:2")) {
            host.open(id, "vm");
        }

        run("nsenter --net=/proc/1/ns/net ip link set dev enp5s0 vf 0 trust on");
        devices().setVfCount(NIC, 0);
        for (String address :
                List.of(NVME, HostDevices.USB_CONTROLLER, HostDevices.SYSTEM_DISK, HostDevices.MANAGEMENT_NIC, NIC)) {
            write(address + "/driver/unbind", address);
        }

        assertThat(journal)
                .filteredOn(line -> line.startsWith(NvidiaHost.VIOLATION))
                .map(line -> line.substring("VIOLATION: ".length()))
                .containsExactly(
                        "0000:05:10.0 was changed under vm by ip link set",
                        "0000:05:10.0 was taken from vm by a write to sriov_numvfs",
                        "0000:06:00.0 was taken from vm by a write to unbind",
                        "1:2 was taken from vm by a write to unbind",
                        "0000:03:00.0 was taken from the host's mount /run/initramfs/cos-state by a write to unbind",
                        "0000:04:00.0 was taken from the host's bond mgmt-bo by a write to unbind");
        assertThat(host.openers()).isEmpty();
    }

    @Test
    void aMountAndABondLeadToTheirFunctions() throws Errno {
        run("mount " + NVME + " /data");
        run("bond " + NIC + " data");

        assertThat(devices().procFiles().get("proc/1/mountinfo")).contains(" 259:0 / /data ", " 8:5 / /usr/local ");
        assertThat(sysfs().readLink("dev/block/259:0")).endsWith("0000:00:1d.0/" + NVME + "/nvme/nvme0/nvme0n1");
        assertThat(sysfs().read("dev/block/8:5/../device/../../../vendor")).isEqualTo("0x103c\n");
        assertThat(sysfs().readLink("class/net/data-br/lower_data-bo/lower_enp5s0/device"))
                .endsWith(NIC);
        assertThat(sysfs().readLink("class/net/mgmt-br/lower_mgmt-bo/lower_eno1/device"))
                .endsWith(HostDevices.MANAGEMENT_NIC);
    }

    @Test
    void aRebootLosesBindingsVfsAndUsbNumbersAndFindsWhatWasMoved() throws Errno {
        List<String> atFirst = devices().inventory();
        devices().setVfCount(NIC, 2);
        passThrough(NVME);
        run("usb-replug 1-1");
        assertThat(devices().inventory()).contains("usb|1-1|1:4|KEY0001|", "nic|" + NIC + "|enp5s0|2");

        host = host.reboot();
        assertThat(devices().inventory()).isEqualTo(atFirst);
        assertThat(sysfs().list("bus/pci/drivers")).doesNotContain("vfio-pci");

        run("usb-move-while-off 1-1 1-5");
        assertThat(devices().inventory()).isEqualTo(atFirst);
        host = host.reboot();
        assertThat(devices().inventory()).endsWith("usb|1-2|1:2||", "usb|1-5|1:3|KEY0001|");
    }

    @Test
    void anAddedCardShiftsTheBusesBehindTheSameBridgesAndSparesGpus() throws Errno {
        run("renumber " + NVME + " nvme");

        host = host.reboot();

        assertThat(Stream.of(NVME, "0000:07:00.0", GPU, "0000:09:00.1"))
                .map(address -> sysfs().readLink("bus/pci/devices/" + address).split("/")[5])
                .containsExactly("0000:00:1f.0", "0000:00:1d.0", "0000:00:03.0", "0000:00:1e.0");
    }

    @Test
    void mergedGroupsHoldFromTheNextBoot() throws Errno {
        String members = "bus/pci/devices/" + NVME + "/iommu_group/devices";
        run("merge-groups " + NVME + " 0000:07:00.0");
        assertThat(sysfs().list(members)).containsExactly(NVME);

        host = host.reboot();
        passThrough(NVME);

        assertThat(sysfs().list(members)).containsExactly(NVME, "0000:07:00.0", "0000:07:00.1");
        assertThatThrownBy(() -> host.open(NVME, "vm")).hasMessageContaining("is not viable");
    }

    @Test
    void aBusyBindFailsAloudAndABusyProbeInSilence() throws Errno {
        run("fault bind-busy on");

        passThrough(NVME);

        assertThat(devices().driverOf(NVME)).isEmpty();
        assertThatThrownBy(() -> sysfs().write("bus/pci/drivers/vfio-pci/bind", NVME))
                .hasMessage("Device or resource busy");
    }

    @Test
    void aBlockedUnbindEndsWithItsFault() throws Exception {
        run("fault unbind-blocks on");
        FutureTask<String> unbind = new FutureTask<>(() -> {
            write(NVME + "/driver/unbind", NVME);
            return devices().driverOf(NVME);
        });
        new Thread(unbind).start();
        await().until(() -> !sysfs().list("bus/pci/devices/" + NVME).contains("driver"));
        assertThat(devices().driverOf(NVME)).isEqualTo("nvme");

        run("fault unbind-blocks off");

        assertThat(unbind.get()).isEmpty();
    }

    private void passThrough(String address) throws Errno {
        run("modprobe vfio-pci");
        rebind(address, "vfio-pci");
    }

    private void rebind(String address, String override) throws Errno {
        write(address + "/driver_override", override);
        write(address + "/driver/unbind", address);
        sysfs().write("bus/pci/drivers_probe", address);
    }

    private void write(String file, String text) throws Errno {
        sysfs().write("bus/pci/devices/" + file, text);
    }

    private void run(String command) {
        assertThat(new Session(host, new SriovManage(host, time -> {})).run(command))
                .isEqualTo(Reply.OK);
    }

    private Sysfs sysfs() {
        return new Sysfs(host);
    }

    private HostDevices devices() {
        return new HostDevices(host);
    }
}
