package io.harvesterhci.vgpu.lab.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LabNodeTest {
    @TempDir
    private Path disk;

    @Test
    void theNextBootFindsWhatTheLastOneSaved() throws IOException {
        Bench bench = new Bench("a100", Quirk.WIDE_COLUMNS).inMigMode();
        bench.host.setNextKernel(Kernel.VENDOR_VFIO);
        bench.host.setPulled("0000:08:00.0", true);
        HostDevices devices = new HostDevices(bench.host);
        devices.plugUsb("1-2", "A 1");
        devices.plugUsb("1-3", null);
        devices.mergeGroups("0000:03:00.0", "0000:04:00.0");

        new StateFile(disk.resolve("state")).save(bench.host.persistent());

        assertThat(new StateFile(disk.resolve("state")).load())
                .isEqualTo(new Persistent(
                        Kernel.VENDOR_VFIO,
                        Set.of(Quirk.WIDE_COLUMNS),
                        Set.of(0),
                        Set.of("0000:08:00.0"),
                        new Fittings(
                                1, List.of(), List.of("0000:03:00.0 0000:04:00.0"), Map.of("1-2", "A 1", "1-3", ""))));
    }

    @Test
    void aProcessIsThereWhileItHasAGroupOpen() throws IOException {
        NodeFiles files = new NodeFiles(disk, disk.resolve("runtime"));

        files.showOpeners(Set.of(new Opener(4000, "qemu", "/dev/vfio/11")));
        assertThat(disk.resolve("proc/4000/comm")).hasContent("qemu");
        assertThat(Files.readSymbolicLink(disk.resolve("proc/4000/fd/24"))).hasToString("/dev/vfio/11");

        files.showOpeners(Set.of());
        assertThat(disk.resolve("proc").toFile().list()).containsExactly("1");
    }

    @Test
    void aUsbDevicesNodeFollowsItsNumberUnderTheRootAndForTheRuntime() throws IOException {
        NodeFiles files = new NodeFiles(disk, disk.resolve("runtime"));
        HostDevices devices = new HostDevices(new NvidiaHost(List.of("usb-key"), line -> {}));
        files.showNodes(Set.copyOf(devices.nodes()));

        devices.replugUsb("1-1", "1-1");
        files.showNodes(Set.copyOf(devices.nodes()));
        files.showTexts(devices.procFiles());

        assertThat(disk.resolve("dev/bus/usb/001").toFile().list()).containsOnly("001", "003");
        assertThat(disk.resolve("runtime/bus/usb/001").toFile().list()).containsOnly("001", "003");
        assertThat(disk.resolve("proc/1/net/route")).content().contains("mgmt-br\t00000000");
    }

    @Test
    void theScriptIsAProcessWhileItHasACard() throws IOException {
        NodeFiles files = new NodeFiles(disk, disk.resolve("runtime"));
        NvidiaHost host = new Bench("a2").host;
        Set<Integer> meanwhile = new HashSet<>();
        new SriovManage(host, time -> meanwhile.addAll(host.scripts())).run(List.of("-e", "ALL"));

        files.showScripts(meanwhile);
        assertThat(disk.resolve("proc/90000/comm")).hasContent("sriov-manage");
        assertThat(disk.resolve("proc/90000/cmdline")).isNotEmptyFile();

        files.showScripts(host.scripts());
        assertThat(disk.resolve("proc").toFile().list()).containsExactly("1");
    }

    @Test
    void aSessionKnowsThatItsVgpuWasReplaced() throws Errno {
        Bench bench = new Bench("l40s").withVfs();
        Session session = new Session(bench.host, new SriovManage(bench.host, time -> {}));
        bench.setType(0, 1150);
        session.run("open " + Bench.VF0 + " desktop");
        assertThat(session.run("lost").output()).isEmpty();

        bench.setType(0, 0);
        bench.setType(0, 1150);

        assertThat(session.run("lost").output()).isEqualTo(Bench.VF0 + "\n");
        assertThat(session.run("vgpus").output()).isEqualTo(Bench.VF0 + "=NVIDIA L40S-4Q\n");
    }
}
