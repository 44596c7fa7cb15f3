package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.GPU;
import static io.harvesterhci.vgpu.scenario.World.GPU_ADDRESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import io.harvesterhci.vgpu.lab.simulator.Quirk;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The whole life of a vGPU on each kind of GPU, under each behaviour that no source rules out. */
class QuirksTest {
    /** A GPU, how it is set up, and two types that each fill half of it. */
    private enum Setup {
        MDEV_ON_VFS("a2", "NVIDIA A2-8Q", "NVIDIA A2-8A", world -> {}),
        MDEV_ON_CARD("t4", "GRID T4-8Q", "GRID T4-8A", world -> {}),
        VENDOR_VFIO("l40s", "NVIDIA L40S-24Q", "NVIDIA L40S-24A", world -> {}),
        MIXED_MDEV("a10", "NVIDIA A10-12Q", "NVIDIA A10-8Q", world -> world.setMode("MixedSize")),
        MIXED_VFIO("l40s", "NVIDIA L40S-24Q", "NVIDIA L40S-16Q", world -> world.setMode("MixedSize")),
        MIG_MDEV("a100", "GRID A100-3-20C", "GRID A100-2-10C", Setup::cutInTwo),
        MIG_VFIO("a100", "GRID A100-3-20C", "GRID A100-2-10C", world -> cutInTwo(world.on(Kernel.VENDOR_VFIO)));

        final String model;
        final String first;
        final String second;
        final Consumer<World> prepare;

        Setup(String model, String first, String second, Consumer<World> prepare) {
            this.model = model;
            this.first = first;
            this.second = second;
            this.prepare = prepare;
        }

        private static void cutInTwo(World world) {
            world.layOut("1 3g.20gb", "1 2g.10gb");
        }
    }

    static Stream<Arguments> everySetupUnderEveryQuirk() {
        return Arrays.stream(Setup.values())
                .flatMap(setup -> Arrays.stream(Quirk.values()).map(quirk -> Arguments.of(setup, quirk)));
    }

    @ParameterizedTest
    @MethodSource("everySetupUnderEveryQuirk")
    @Tag("slow")
    @Tag("background")
    void vgpusAreMadeHeldRestoredAndRemoved(Setup setup, Quirk quirk) {
        World world = new World(setup.model).with(quirk).settle();
        setup.prepare.accept(world);
        world.enableGpu();
        if (quirk == Quirk.MIG_MODE_NEEDS_RESET) {
            world.reboot().settle();
        }
        boolean oneType = quirk == Quirk.FIRST_VGPU_FIXES_TYPE
                && world.host.mode(GPU_ADDRESS).equals("equal");
        String second = oneType ? setup.first : setup.second;
        Map<String, String> made =
                world.ask(setup.first, 0).ask(second, 1).settle().vgpus();
        assertThat(made.values()).containsExactlyInAnyOrder(setup.first, second);
        assertThat(world.ask(setup.first, 2).settle().state(world.slotAt(2))).startsWith("NoRoom");

        world.startVm("brief", setup.first);
        world.stopVm("brief");
        assertThat(world.settle().vgpus()).isEqualTo(made);
        world.host.setDriver(DriverState.STOPPED);
        world.settle().host.setDriver(DriverState.READY);
        assertThat(world.settle().vgpus()).isEqualTo(made);
        assertThat(world.reboot().settle().vgpus()).isEqualTo(made);

        String held = world.startVm("desktop", setup.first);
        world.restartAgent();
        world.setGpuEnabled(false);
        assertThat(world.settle().vgpus()).containsOnlyKeys(held);
        world.stopVm("desktop");
        assertThat(world.settle().state(GPU)).startsWith("Disabled");
        assertThat(world.vgpus()).isEmpty();
        assertThat(world.journal.violations()).isEmpty();
    }

    /** F27. */
    @ParameterizedTest
    @EnumSource(names = {"MDEV_ON_VFS", "MDEV_ON_CARD", "VENDOR_VFIO"})
    void aRemovalThatDidNotTakeIsNoticedAndTriedAgain(Setup setup) {
        World world = afterAnIgnoredRemoval(setup);
        assertThat(world.kubelet.devices(setup.first)).isEmpty();

        assertThat(world.settle().vgpus()).isEmpty();
        assertThat(world.state(world.slotAt(0))).startsWith("Disabled");
    }

    /** F27. Only the kubelet knows of the new holder, so the driver would let the vGPU go. */
    @ParameterizedTest
    @EnumSource(names = {"MDEV_ON_VFS", "MDEV_ON_CARD", "VENDOR_VFIO"})
    void aHolderThatAppearsBetweenTwoAttemptsKeepsTheVgpu(Setup setup) {
        World world = afterAnIgnoredRemoval(setup);
        String id = world.vgpus().keySet().iterator().next();

        world.kubelet.assignments.add(new Assignment("default", "launcher-next", Names.resource(setup.first), id));

        assertThat(world.settle().vgpus()).containsOnlyKeys(id);
        assertThat(world.state(world.slotAt(0))).startsWith("InUse").contains("launcher-next");
        world.stopVm("next");
        assertThat(world.settle().vgpus()).isEmpty();
    }

    private static World afterAnIgnoredRemoval(Setup setup) {
        World world = new World(setup.model).with(Quirk.SLOW_RELEASE).enableGpu();
        world.ask(setup.first, 0).settle().startVm("desktop", setup.first);
        assertThat(world.disable(0).settle().state(world.slotAt(0))).startsWith("InUse");

        world.stopVm("desktop");
        for (int second = 0; second < 30 && !world.state(world.slotAt(0)).startsWith("RemoveFailed"); second++) {
            world.run(Duration.ofSeconds(1));
        }
        assertThat(world.state(world.slotAt(0))).startsWith("RemoveFailed").contains("still there");
        assertThat(world.vgpus()).hasSize(1);
        return world;
    }
}
