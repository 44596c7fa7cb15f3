package io.harvesterhci.vgpu.lab.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NvidiaHostTest {
    private static final String CARD = "bus/pci/devices/0000:08:00.0/";
    private static final String ID = "f715f63c-0d00-4007-9c5a-b07b0c6c05de";

    private final List<String> journal = new ArrayList<>();
    private final List<Duration> waits = new ArrayList<>();
    private final NvidiaHost host = new NvidiaHost(List.of("a2"), journal::add);
    private final Sysfs sysfs = new Sysfs(host);
    private final Session session = new Session(host, new SriovManage(host, waits::add));

    @BeforeEach
    void switchVfsOn() {
        session.run("driver ready");
        assertThat(session.run("sriov-manage -e 0000:08:00.0"))
                .isEqualTo(new Reply(0, "Enabling VFs on 0000:08:00.0\n"));
    }

    @Test
    void showsWhatARealA2WithTheSameVgpusShowed(@TempDir Path real) throws Exception {
        Path capture = Path.of(System.getProperty("real.data"), "a2-host.tar.gz");
        assumeTrue(Files.exists(capture), "the real data has no a2-host.tar.gz");
        assertThat(new ProcessBuilder("tar", "-xzf", capture.toString(), "-C", real.toString())
                        .start()
                        .waitFor())
                .isZero();
        create(0, 754, ID);
        create(2, 751, "3deab9a4-200a-4c54-99b1-5eb0722d1d81");
        create(12, 746, "c728e022-f16f-434b-ad2c-9665ee634d3d");

        List<String> files = new ArrayList<>(filesUnder(CARD));
        for (int vf = 0; vf < 16; vf++) {
            assertThat(sysfs.readLink(CARD + "virtfn" + vf))
                    .isEqualTo(Files.readSymbolicLink(real.resolve("sys/" + CARD + "virtfn" + vf))
                            .toString());
            files.addAll(filesUnder(CARD + "virtfn" + vf + "/"));
        }
        // The captured driver is older than these two.
        files.removeIf(file -> file.endsWith("/placement_id") || file.endsWith("/gpu_instance_id"));
        // The capture has none.
        files.removeIf(file -> file.endsWith("/uevent"));

        assertThat(files)
                .hasSizeGreaterThan(1000)
                .allSatisfy(file -> assertThat(sysfs.read(file).strip())
                        .as(file)
                        .isEqualTo(Files.readString(real.resolve("sys/" + file)).strip()));
    }

    @Test
    void theScriptTakesItsTime() {
        assertThat(waits).containsExactly(Duration.ofSeconds(4));
    }

    @Test
    void refusesAsTheKernelAndTheDriverDo() throws Errno {
        create(0, 747, ID);
        create(1, 752, UUID.randomUUID() + "\n");

        assertThatThrownBy(() -> create(2, 747, "nonsense")).hasMessage("Invalid argument");
        assertThatThrownBy(() -> create(2, 747, ID)).hasMessage("File exists");
        assertThatThrownBy(() -> create(2, 747, UUID.randomUUID().toString())).hasMessage("No space left on device");
        assertThatThrownBy(() -> sysfs.write(CARD + "sriov_numvfs", "0")).isInstanceOf(Errno.class);
        assertThatThrownBy(() -> sysfs.read("bus/mdev/devices/" + ID + "/remove"))
                .hasMessage("Permission denied");
    }

    @Test
    void aStartingDriverMakesTheScriptSucceedWithNoVfs() throws Errno {
        session.run("driver stopped");
        session.run("driver starting");

        assertThat(session.run("sriov-manage -e ALL").exitCode()).isZero();
        assertThat(sysfs.read(CARD + "sriov_numvfs")).isEqualTo("0\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sriov-manage -d ALL",
                "sriov-manage -e ALL",
                "driver stopped",
                "bind 0000:08:00.0 vfio-pci",
                "unplug 0000:08:00.0"
            })
    void recordsEveryWayOfTakingAVgpuFromItsVm(String command) throws Errno {
        create(0, 746, ID);
        session.run("open " + ID + " desktop");

        session.run(command);

        assertThat(journal).anyMatch(line -> line.startsWith("VIOLATION: " + ID + " was taken from desktop"));
    }

    @Test
    void aVgpuIsOpenInOneVmUntilThatEnds() throws Errno {
        create(0, 746, ID);
        session.run("open " + ID + " first");
        assertThat(sysfs.read("bus/mdev/devices/" + ID + "/nvidia/vm_name")).isEqualTo("first\n");
        assertThatThrownBy(() -> host.open(ID, "second")).hasMessage("Device or resource busy");

        session.close();
        journal.clear();
        sysfs.write("bus/mdev/devices/" + ID + "/remove", "1\n");

        assertThat(journal).containsExactly("remove " + ID);
    }

    @Test
    void aWrongCommandGetsTheChoices() {
        assertThat(session.run("help").output()).contains("fault FAULT on|off");
        assertThat(session.run("fault typo on").output()).contains("script-lies");
    }

    private void create(int vf, int type, String text) throws Errno {
        sysfs.write(CARD + "virtfn" + vf + "/mdev_supported_types/nvidia-" + type + "/create", text);
    }

    private List<String> filesUnder(String directory) throws Errno {
        List<String> files = new ArrayList<>();
        for (String name : sysfs.list(directory)) {
            Entry entry = sysfs.find(directory + name, false);
            if (entry instanceof Directory) {
                files.addAll(filesUnder(directory + name + "/"));
            } else if (entry instanceof Entry.Attribute attribute && attribute.show() != null) {
                files.add(directory + name);
            }
        }
        return files;
    }
}
