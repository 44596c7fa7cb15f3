package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lab itself: its demo, its clearing up, and that its checks can fail. */
@Tag("release")
class LabIT {
    private static final Path STATE = Lab.STATE;
    private static final String DEMO = Lab.DIRECTORY.resolve("demo").toString();

    @AfterEach
    void down() {
        ctl("down");
    }

    @Test
    void theDemoPassesItsLabNoticesALostVgpuAndNothingIsLeftBehind() throws IOException {
        String mounts = Files.readString(Path.of("/proc/self/mountinfo"));

        String story = Command.run("", List.of(DEMO, "--keep")).succeeded();

        assertThat(story)
                .contains("ok: the same vGPUs are back", "ok: the VM is running again", "The console is at http://");
        anUnpermittedVgpuIsSweptWhichKillsItsVmAndIsRecorded();
        ctl("down");
        assertNothingIsLeft();
        assertThat(Path.of("/proc/self/mountinfo")).hasContent(mounts);
    }

    @Test
    void anInterruptedDemoLeavesNothingBehind() throws Exception {
        // In a process group of its own, and open to SIGINT, as under a terminal.
        Process demo = new ProcessBuilder("setsid", "env", "--default-signal=INT", DEMO)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        eventually(() -> assertThat(labProcesses()).anyMatch(command -> command.contains("kubelet")));

        Command.run("", List.of("kill", "-INT", "--", "-" + demo.pid())).succeeded();

        assertThat(demo.waitFor(3, TimeUnit.MINUTES)).isTrue();
        assertThat(demo.exitValue()).isEqualTo(130);
        assertNothingIsLeft();
    }

    @ParameterizedTest
    @CsvSource({
        "node1=a3, the simulator has no GPU \"a3\"",
        "Node_1=a2, \"Node_1\" is no node name",
        "node1, expected NODE=GPU",
        "node1=@/nowhere, there is no directory /nowhere/sys"
    })
    void badArgumentsAreRefusedBeforeAnythingStarts(String argument, String complaint) {
        Command up = Lab.attempt("up", argument);

        assertThat(up.exitCode()).isNotZero();
        assertThat(up.errors()).contains(complaint);
        assertNothingIsLeft();
    }

    @ParameterizedTest
    @CsvSource({"enabel, there is no benchmark \"enabel\"", "--peer, --peer needs a command", "--jsno, no option --jsno"
    })
    void aWrongBenchmarkIsExplained(String argument, String complaint) {
        Command bench = Command.run("", List.of(Lab.DIRECTORY.resolve("bench").toString(), argument));

        assertThat(bench.exitCode()).isEqualTo(2);
        assertThat(bench.errors()).contains(complaint, "Usage:");
    }

    private static void assertNothingIsLeft() {
        assertThat(STATE).doesNotExist();
        assertThat(labProcesses()).isEmpty();
    }

    private static List<String> labProcesses() {
        return ProcessHandle.allProcesses()
                .flatMap(process -> process.info().commandLine().stream())
                .filter(command -> command.contains(STATE.toString()))
                .toList();
    }

    private static void anUnpermittedVgpuIsSweptWhichKillsItsVmAndIsRecorded() {
        GpuNode node = new GpuNode("node1");
        String id = new Vm("desktop").deviceId();
        SharedLab.scaleManager(0);

        SharedLab.setPermitList("{'mediatedDevices': []}");

        eventually(() -> assertThat(node.journal())
                .contains("VIOLATION: " + id + " was taken from default_desktop by a write to remove"));
        eventually(() -> assertThat(
                        get("vm", "desktop").at("/status/conditions/0/message").asText())
                .contains("GPU nvidia.com/NVIDIA_A2-4Q is not permitted"));
        node.awaitReason(node.slot(0), "WaitingForPermit");
        eventually(() -> assertThat(node.vgpus()).isEmpty());
    }
}
