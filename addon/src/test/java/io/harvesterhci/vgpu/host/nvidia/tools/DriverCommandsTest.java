package io.harvesterhci.vgpu.host.nvidia.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.SlotAddress;
import io.harvesterhci.vgpu.core.gpu.state.Gpu;
import io.harvesterhci.vgpu.core.gpu.state.Slot;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.command.HostShell;
import io.harvesterhci.vgpu.host.fs.HostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DriverCommandsTest {
    private static final PciAddress GPU = PciAddress.parse("00000000:3B:00.0").orElseThrow();
    private static final Duration LIMIT = Duration.ofSeconds(90);

    @Test
    void looksForTheDriverEachTimeAndPassesOnlyAParsedAddress() throws Exception {
        List<String> seen = new ArrayList<>();
        DriverCommands commands = new DriverCommands(
                () -> {
                    seen.add("locate");
                    return Optional.of((command, limit) -> {
                        seen.add(String.join(" ", command));
                        return new CommandResult(0, "");
                    });
                },
                LIMIT);

        switchVfs(commands, true);
        switchVfs(commands, false);

        assertThat(seen)
                .containsExactly(
                        "locate", "timeout -s KILL 90 /usr/lib/nvidia/sriov-manage -e 0000:3b:00.0",
                        "locate", "timeout -s KILL 90 /usr/lib/nvidia/sriov-manage -d 0000:3b:00.0");
    }

    /** F08: nvidia-smi holds the lock that the script needs. */
    @Test
    void givesNoTurnToAQuestionWhileTheScriptHasOne() throws Exception {
        DriverCommands commands =
                new DriverCommands(() -> Optional.of((command, limit) -> new CommandResult(0, "")), LIMIT);

        try (DriverTurn script = commands.awaitTurn()) {
            script.switchVfs(GPU, true);
            assertThat(commands.turnWithin(Duration.ZERO)).isEmpty();
        }

        assertThat(commands.turnWithin(Duration.ZERO)).isPresent();
    }

    @Test
    void aGpuThatHasVgpusGivesUpWaitingBehindAScriptThatHangs() throws Exception {
        DriverCommands commands =
                new DriverCommands(() -> Optional.of((command, limit) -> new CommandResult(0, "")), LIMIT);
        Vgpu vgpu = new Vgpu("id", VgpuType.named("1", "type"), 1, null, null, null);
        Slot slot = new Slot(SlotAddress.of(GPU), List.of(), List.of(), vgpu, null);
        commands.awaitTurn();

        assertThat(commands.turnFor(new Gpu(GPU, null, null, "nvidia", 1, null, List.of(slot), null, null, null)))
                .isEmpty();
    }

    @Test
    void aDriverThatIsNotThereKeepsNoTurn() {
        DriverCommands commands = new DriverCommands(Optional::empty, LIMIT);

        assertThatThrownBy(commands::awaitTurn).hasMessageContaining("No driver pod");
        assertThatThrownBy(() -> commands.turnWithin(Duration.ZERO)).hasMessageContaining("No driver pod");
    }

    @Test
    void runsOneCommandAtATime() throws Exception {
        Semaphore mayEnd = new Semaphore(0);
        AtomicInteger started = new AtomicInteger();
        DriverCommands commands = new DriverCommands(
                () -> Optional.of((command, limit) -> {
                    started.incrementAndGet();
                    mayEnd.acquire();
                    return new CommandResult(0, "");
                }),
                LIMIT);
        List<Thread> gpus = Stream.generate(() -> new Thread(new FutureTask<>(() -> switchVfs(commands, true))))
                .limit(2)
                .toList();

        gpus.forEach(Thread::start);
        await().until(() -> gpus.stream().allMatch(gpu -> gpu.getState() == Thread.State.WAITING));
        assertThat(started).hasValue(1);

        mayEnd.release(2);
        await().until(() -> started.get() == 2);
    }

    @Test
    void aLocalCommandGivesItsExitCodeAndABoundedAmountOfBothStreams() throws Exception {
        CommandResult result = HostShell.runHere(
                List.of("sh", "-c", "echo out; echo err >&2; head -c 2000000 /dev/zero; exit 3"), LIMIT);

        assertThat(result.exitCode()).isEqualTo(3);
        assertThat(result.output()).startsWith("out\nerr\n").hasSize(1 << 20);
    }

    @Test
    void aLocalCommandThatOverrunsIsEnded() {
        assertThatThrownBy(() -> HostShell.runHere(List.of("sleep", "86399"), Duration.ofSeconds(1)))
                .hasMessage("no answer within 1 s");

        await().until(() -> ProcessHandle.current()
                .descendants()
                .noneMatch(child -> child.info().commandLine().orElse("").contains("86399")));
    }

    @Test
    void aTurnRunsNoMoreCommandsOnceTheDriverHasBegunToStop() throws Exception {
        List<List<String>> run = new ArrayList<>();
        DriverCommands commands = new DriverCommands(
                () -> {
                    if (!run.isEmpty()) {
                        throw new HostException(Reason.DRIVER_NOT_READY, "It is stopping.");
                    }
                    return Optional.of((command, limit) -> {
                        run.add(command);
                        return new CommandResult(0, "");
                    });
                },
                LIMIT);

        try (DriverTurn turn = commands.awaitTurn()) {
            turn.switchVfs(GPU, true);
            assertThatThrownBy(() -> turn.query(List.of("-q"))).hasMessage("It is stopping.");
        }

        assertThat(run).hasSize(1);
    }

    private static CommandResult switchVfs(DriverCommands commands, boolean on)
            throws HostException, InterruptedException {
        try (DriverTurn turn = commands.awaitTurn()) {
            return turn.switchVfs(GPU, on);
        }
    }
}
