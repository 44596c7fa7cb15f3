package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static io.harvesterhci.vgpu.scenario.World.slot;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.lab.simulator.Fault;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;

/** Random edits, VMs, reboots and kills, judged from the simulator's and the kubelet's side. */
@Tag("slow")
@Tag("background")
class HistoriesTest {
    private static final List<String> TYPES = List.of(Q4, Q8);
    private static final int SLOTS = 4;

    @Property(tries = 100, seed = "1")
    void noVmLosesItsVgpuAndEverythingEndsAsAsked(@ForAll long seed) {
        Random random = new Random(seed);
        World world = World.withGpuEnabled("a2");
        world.api.dropsConditions = random.nextBoolean();
        world.host.setFault(Fault.NO_VM_NAMES, true);
        world.api.beforeWrite = write -> {
            switch (random.nextInt(25)) {
                case 0 -> throw new World.Killed();
                case 1 -> throw FakeApiServer.error(503);
                default -> {}
            }
        };
        world.afterHardwareChange = line -> {
            if (line.startsWith("create")) {
                assertThat(world.permitted()).as("permitted before " + line).anyMatch(line::endsWith);
            }
            if (line.matches("(create|remove) .*") && random.nextInt(4) == 0) {
                throw new World.Killed();
            }
        };

        Set<String> vms = new HashSet<>();
        for (int step = 0; step < 25; step++) {
            act(world, random, vms, "vm" + step);
            world.run(Duration.ofMillis(random.nextInt(3_000)));
            assertThat(world.permitted()).containsAll(world.vgpus().values());
        }
        assertThat(world.journal.violations()).isEmpty();

        world.api.beforeWrite = write -> {};
        world.afterHardwareChange = line -> {};
        vms.forEach(world::stopVm);
        world.setGpuEnabled(true);
        world.settle().ask(Q4, 0, 1, 2).disable(3).settle().api.writes.clear();
        assertThat(world.vgpus().values()).containsExactly(Q4, Q4, Q4);
        assertThat(world.kubelet.healthy(Q4))
                .containsExactlyElementsOf(world.vgpus().keySet());
        assertThat(world.permitted()).containsExactly(Q4);
        assertThat(world.settle().api.writes).isEmpty();
    }

    private static void act(World world, Random random, Set<String> vms, String nextVm) {
        String type = TYPES.get(random.nextInt(TYPES.size()));
        int slot = random.nextInt(SLOTS);
        // While only some of a disabled GPU's objects are left, an index would stand for a slot beyond the first four.
        boolean hasObject = world.api.json(VGPUDevice.class, slot(slot)).isObject()
                && world.slotAt(slot).equals(slot(slot));
        int choice = random.nextInt(16);
        if (choice < 5 && hasObject) {
            world.ask(type, slot);
        } else if (choice < 7 && hasObject) {
            world.disable(slot);
        } else if (choice < 12 && world.kubelet.free(type).isPresent()) {
            world.startVm(nextVm, type);
            vms.add(nextVm);
        } else if (choice == 12) {
            vms.stream().sorted().findFirst().filter(vms::remove).ifPresent(world::stopVm);
        } else if (choice == 13) {
            world.reboot();
        } else {
            world.setGpuEnabled(choice != 14);
        }
    }
}
