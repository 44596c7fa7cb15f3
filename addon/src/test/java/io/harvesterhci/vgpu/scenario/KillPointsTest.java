package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.lab.faults.Dice;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Agent or manager dies after one of its effects, for each effect of a change in turn. */
@Tag("slow")
@Tag("background")
class KillPointsTest {
    private static final Duration TO_SETTLE = Duration.ofSeconds(6);

    private int steps;

    @ParameterizedTest
    @CsvSource({
        "a2-small, NVIDIA A2-4Q, NVIDIA A2-4C",
        "l40s-small, NVIDIA L40S-12Q, NVIDIA L40S-12A",
        "t4-small, GRID T4-4Q, GRID T4-4A"
    })
    void aTimeSlicedGpuEndsAsAsked(String model, String type, String other) {
        Supplier<Stage> busy = () -> {
            Stage stage = enabled(model);
            runAVm(stage.world, type);
            stage.world.ask(type, 1).run(TO_SETTLE);
            return stage;
        };

        killAtEachStep(busy, stage -> stage.world.ask(other, 2), type, type, other);
        killAtEachStep(busy, stage -> stage.world.disable(0, 1), type);
        killAtEachStep(busy, stage -> stage.world.ask(other, 0, 1), type, other);
        killAtEachStep(busy, Stage::reboot, type, type);
        killAtEachStep(busy, stage -> {
            stage.world.stopVm("vm-1");
            stage.world.setGpuEnabled(false);
        });
        killAtEachStep(() -> found(model), stage -> stage.world.setGpuEnabled(true));
    }

    @Test
    void aMigGpuEndsAsAsked() {
        String small = "GRID A100-1-5C";
        String large = "GRID A100-3-20C";
        Supplier<Stage> timeSliced = () -> enabled("a100-small");
        Supplier<Stage> busy = () -> {
            Stage stage = timeSliced.get();
            stage.world.layOut("2 3g.20gb").run(TO_SETTLE.multipliedBy(2));
            runAVm(stage.world, large);
            return stage;
        };

        killAtEachStep(timeSliced, stage -> stage.world.layOut("2 3g.20gb").ask(large, 0), large);
        killAtEachStep(
                busy, stage -> stage.world.layOut("1 3g.20gb", "2 1g.5gb").ask(small, 1), large, small);
        killAtEachStep(busy, Stage::reboot, large);
        killAtEachStep(busy, stage -> {
            stage.world.stopVm("vm-1");
            stage.world
                    .disable(0)
                    .setMode("MixedSize")
                    .api
                    .edit(MigConfiguration.class, World.GPU, "spec: {enabled: false}");
        });
    }

    private static Stage found(String model) {
        Stage stage = new Stage(new Dice(1), model);
        stage.world.run(Duration.ZERO);
        return stage;
    }

    private static Stage enabled(String model) {
        Stage stage = found(model);
        stage.world.setGpuEnabled(true);
        stage.world.run(TO_SETTLE);
        return stage;
    }

    private static void runAVm(World world, String type) {
        world.ask(type, 0).run(TO_SETTLE).startVm("vm-1", type);
        world.api.edit(Pod.class, "launcher-vm-1", "spec: {nodeName: node1}");
    }

    /** Ends with the first run that has fewer steps than it would take to be killed. */
    private void killAtEachStep(Supplier<Stage> start, Consumer<Stage> change, String... typesAtTheEnd) {
        int fatal = 0;
        do {
            Stage stage = start.get();
            int last = ++fatal;
            steps = 0;
            // To die before an effect is to die after the one before it.
            stage.world.api.beforeWrite = write -> {};
            stage.world.files.beforeWrite = () -> {};
            stage.atEachStep = () -> {
                if (++steps == last) {
                    throw new World.Killed();
                }
            };
            change.accept(stage);
            assertThatCode(() -> {
                        stage.pause(Duration.ofSeconds(1));
                        stage.checker.awaitConvergence(History.RECOVERY, Duration.ofSeconds(1));
                        assertThat(stage.world.vgpus().values()).containsExactlyInAnyOrder(typesAtTheEnd);
                    })
                    .as(() -> "killed at step " + last + ":\n" + String.join("\n", stage.story))
                    .doesNotThrowAnyException();
        } while (steps >= fatal);
        assertThat(fatal).as("steps").isGreaterThan(5);
    }
}
