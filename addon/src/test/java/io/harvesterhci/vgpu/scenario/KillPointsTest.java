package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.Host;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Agent or manager dies before or after one of its effects, for each effect of a change in turn. */
class KillPointsTest {
    private static final Duration TO_SETTLE = Duration.ofSeconds(12);

    private int steps;

    @ParameterizedTest
    @CsvSource({
        "a2-small, NVIDIA A2-4Q, NVIDIA A2-4C",
        "l40s-small, NVIDIA L40S-12Q, NVIDIA L40S-12A",
        "t4-small, GRID T4-4Q, GRID T4-4A"
    })
    void aTimeSlicedCardEndsAsAsked(String model, String type, String other) {
        Supplier<Stage> busy = () -> {
            Stage stage = new Stage(new Dice(1), model);
            stage.world.enableGpu().ask(type, 0).run(TO_SETTLE);
            stage.startVm("vm-1", Host.resourceOf(type), false);
            stage.pause(TO_SETTLE);
            stage.world.ask(type, 1).run(TO_SETTLE);
            assertThat(stage.crowd.running()).containsExactly("vm-1");
            return stage;
        };

        killAtEachStep(busy, stage -> stage.world.ask(other, 2), type, type, other);
        killAtEachStep(busy, stage -> stage.world.disable(0, 1), type);
        killAtEachStep(busy, stage -> stage.world.ask(other, 0, 1), type, other);
        killAtEachStep(busy, Stage::reboot, type, type);
        killAtEachStep(busy, stage -> {
            stage.stopVm("vm-1");
            stage.world.setGpuEnabled(false);
        });
        killAtEachStep(
                () -> {
                    Stage stage = new Stage(new Dice(1), model);
                    stage.world.settle();
                    return stage;
                },
                stage -> stage.world.setGpuEnabled(true));
    }

    @Test
    void aMigCardEndsAsAsked() {
        String small = "GRID A100-1-5C";
        String large = "GRID A100-3-20C";
        Supplier<Stage> timeSliced = () -> {
            Stage stage = new Stage(new Dice(1), "a100-small");
            stage.world.enableGpu();
            return stage;
        };
        Supplier<Stage> busy = () -> {
            Stage stage = timeSliced.get();
            stage.world.layOut("2 3g.20gb").settle().ask(large, 0).settle();
            stage.startVm("vm-1", Host.resourceOf(large), false);
            stage.pause(TO_SETTLE);
            assertThat(stage.crowd.running()).containsExactly("vm-1");
            return stage;
        };

        killAtEachStep(timeSliced, stage -> stage.world.layOut("2 3g.20gb").ask(large, 0), large);
        killAtEachStep(
                busy, stage -> stage.world.layOut("1 3g.20gb", "2 1g.5gb").ask(small, 1), large, small);
        killAtEachStep(busy, Stage::reboot, large);
        killAtEachStep(busy, stage -> {
            stage.stopVm("vm-1");
            stage.world
                    .disable(0)
                    .setMode("MixedSize")
                    .api
                    .edit(MigConfiguration.class, World.GPU, "spec: {enabled: false}");
        });
    }

    /** Ends with the first run that has fewer steps than it would take to be killed. */
    private void killAtEachStep(Supplier<Stage> start, Consumer<Stage> change, String... typesAtTheEnd) {
        int fatal = 0;
        do {
            Stage stage = start.get();
            int last = ++fatal;
            steps = 0;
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
        assertThat(fatal).as("steps").isGreaterThan(10);
    }
}
