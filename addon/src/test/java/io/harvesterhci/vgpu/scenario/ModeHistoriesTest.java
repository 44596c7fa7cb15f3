package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.GPU;
import static io.harvesterhci.vgpu.scenario.World.GPU_ADDRESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import io.harvesterhci.vgpu.lab.simulator.Quirk;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;

/** Random modes, layouts, vGPUs, VMs, reboots and kills on a GPU that has all three modes. */
@Tag("slow")
@Tag("background")
class ModeHistoriesTest {
    private static final List<String> TYPES =
            List.of("GRID A100-10C", "GRID A100-20C", "GRID A100-1-5C", "GRID A100-3-20C");
    private static final List<List<String>> LAYOUTS =
            List.of(List.of("2 3g.20gb"), List.of("1 3g.20gb", "3 1g.5gb"), List.of("7 1g.5gb"), List.of("3 3g.20gb"));

    @Property(tries = 60, seed = "1")
    void noVmLosesItsVgpuAndTheGpuEndsAsAsked(@ForAll boolean vendorVfio, @ForAll long seed) {
        Random random = new Random(seed);
        World world = new World("a100")
                .with(Quirk.BUSY_INSTANCE_CAN_BE_DESTROYED)
                .on(vendorVfio ? Kernel.VENDOR_VFIO : Kernel.MDEV)
                .enableGpu();
        world.host.setQuirk(Quirk.NO_PLACEMENT_FILES, random.nextBoolean());
        world.api.dropsConditions = random.nextBoolean();
        world.api.beforeWrite = write -> {
            if (random.nextInt(60) == 0) {
                throw new World.Killed();
            }
        };
        world.driver.afterCommand = () -> {
            if (random.nextInt(25) == 0) {
                throw new World.Killed();
            }
        };
        List<String> vms = new ArrayList<>();
        for (int step = 0; step < 30; step++) {
            act(world, random, vms, "vm" + step);
            world.run(Duration.ofMillis(random.nextInt(8_000)));
        }
        assertThat(world.journal.violations()).isEmpty();

        world.api.beforeWrite = write -> {};
        world.driver.afterCommand = () -> {};
        vms.forEach(world::stopVm);
        world.disable(0, 1, 2)
                .setMode(null)
                .layOut("1 3g.20gb", "2 1g.5gb")
                .settle()
                .ask(TYPES.get(3), 0)
                .ask(TYPES.get(2), 1, 2);
        world.settle().api.writes.clear();

        assertThat(world.kubelet.healthy(TYPES.get(2))).hasSize(2);
        assertThat(world.vgpus()).hasSize(3);
        assertThat(world.host.instances(GPU_ADDRESS)).hasSize(3);
        assertThat(world.settle().api.writes).isEmpty();
    }

    private static void act(World world, Random random, List<String> vms, String nextVm) {
        String type = TYPES.get(random.nextInt(TYPES.size()));
        switch (random.nextInt(14)) {
            case 0, 1, 2, 3 -> world.ask(type, random.nextInt(3));
            case 4 -> world.disable(0, 1, 2);
            case 5 ->
                world.setMode(Arrays.asList(null, null, "EqualSize", "MixedSize", "MIG")
                        .get(random.nextInt(5)));
            case 6, 7 ->
                world.layOut(LAYOUTS.get(random.nextInt(LAYOUTS.size())).toArray(String[]::new));
            case 8 -> world.api.edit(MigConfiguration.class, GPU, "spec: {enabled: false}");
            case 9 -> vms.forEach(world::stopVm);
            case 10 -> rebootLosesNothingThatIsWanted(world);
            default ->
                TYPES.stream()
                        .filter(each -> world.kubelet
                                .free(each)
                                .filter(world.vgpus()::containsKey)
                                .isPresent())
                        .findFirst()
                        .ifPresent(each -> {
                            world.startVm(nextVm, each);
                            vms.add(nextVm);
                        });
        }
    }

    private static void rebootLosesNothingThatIsWanted(World world) {
        world.settle();
        List<String> wanted = world.api.store(VGPUDevice.class).list().stream()
                .filter(slot -> slot.getStatus() != null
                        && slot.getSpec()
                                .wantedType()
                                .filter(type -> type.equals(slot.getStatus().configureVGPUTypeName()))
                                .isPresent())
                .map(slot -> slot.getSpec().vGPUTypeName())
                .toList();

        assertThat(world.reboot().settle().vgpus().values())
                .containsAll(wanted)
                .hasSizeGreaterThanOrEqualTo(wanted.size());
    }
}
