package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.Q4;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.pool.plan.PoolGpuPlan;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;

/** Random pools, VMs and new leaders. What fits is judged by the simulator, and not by our own sums. */
@Tag("slow")
@Tag("background")
class PoolHistoriesTest {
    private record Model(String name, String mode, List<String> types) {}

    private static final List<Model> MODELS = List.of(
            new Model("a2", "EqualSize", List.of("NVIDIA A2-2Q", Q4, "NVIDIA A2-4C", Q8)),
            new Model("a2", "MixedSize", List.of("NVIDIA A2-2Q", Q4, Q8, "NVIDIA A2-16Q")),
            new Model("a10", "MixedSize", List.of("NVIDIA A10-3Q", "NVIDIA A10-6Q", "NVIDIA A10-8Q", "NVIDIA A10-12Q")),
            new Model("t4", "EqualSize", List.of("GRID T4-4Q", "GRID T4-4A", "GRID T4-8Q")),
            new Model("l40s", "EqualSize", List.of("NVIDIA L40S-12Q", "NVIDIA L40S-24Q")),
            new Model(
                    "a100", "MIG", List.of("GRID A100-1-5C", "GRID A100-2-10C", "GRID A100-3-20C", "GRID A100-4-20C")));

    @Property(tries = 30, seed = "5")
    void aPlanNeverExceedsAGpuNeverTouchesAHeldVgpuAndIsEmptyOnceApplied(@ForAll long seed) {
        Random random = new Random(seed);
        Model model = MODELS.get(random.nextInt(MODELS.size()));
        Pools pools = new Pools(model.name()).apply("p", spec(model, random)).settle();
        List<String> vms = new ArrayList<>();

        for (int step = 0; step < 10; step++) {
            act(pools, model, random, vms, "vm" + step);
            Set<String> held = pools.world.kubelet.assignments.stream()
                    .map(Assignment::deviceId)
                    .collect(toSet());
            pools.run(Duration.ofSeconds(1 + random.nextInt(15)));
            assertThat(pools.world.vgpus().keySet()).containsAll(held);
            assertThat(pools.api.store(VGPUDevice.class).list())
                    .filteredOn(slot -> Metadata.annotation(slot, Keys.DEVICE_ID_ANNOTATION)
                            .filter(held::contains)
                            .isPresent())
                    .hasSameSizeAs(held)
                    .allMatch(slot -> slot.getSpec().enabled());
        }

        pools.run(Duration.ofSeconds(40));
        assertThat(pools.world.journal.violations()).isEmpty();
        assertThat(pools.api.events)
                .noneMatch(event -> event.matches("Warning (NoRoom|LayoutImpossible|CreateFailed) node1.*"));
        assertThat(pools.types())
                .containsAll(pools.asked().stream()
                        .map(slot -> slot.split(" ", 2)[1])
                        .toList());
        assertThat(pools.types()).hasSizeGreaterThanOrEqualTo(pools.asked().size());
        PoolGpuPlan last = pools.world.harvester.plan(List.of()).gpus().get(0);
        assertThat(last.isEmpty()).as("%s", last).isTrue();
        assertThat(last.finding().reason().severity()).as("%s", last.finding()).isNotEqualTo(Reason.Severity.WAITING);
        pools.api.writes.clear();
        assertThat(pools.settle().api.writes).isEmpty();
    }

    private static void act(Pools pools, Model model, Random random, List<String> vms, String nextVm) {
        int choice = random.nextInt(10);
        if (choice < 3) {
            pools.apply("p", spec(model, random));
        } else if (choice < 7) {
            pools.launch(nextVm, model.types().get(random.nextInt(model.types().size())));
            vms.add(nextVm);
        } else if (choice < 9 && !vms.isEmpty()) {
            pools.stop(vms.remove(random.nextInt(vms.size())));
        } else {
            pools.world.harvester.restartManager();
        }
    }

    private static String spec(Model model, Random random) {
        String fixed = model.types().stream()
                .filter(type -> random.nextInt(3) == 0)
                .map(type -> "{type: %s, count: %d}".formatted(type, 1 + random.nextInt(3)))
                .collect(joining(", "));
        String onDemand =
                model.types().stream().filter(type -> random.nextInt(4) > 0).collect(joining(", "));
        String mode = model.mode().equals("MixedSize") && random.nextInt(6) == 0 ? "EqualSize" : model.mode();
        return "mode: %s, vgpus: [%s], onDemand: {types: [%s], releaseAfter: 10s}".formatted(mode, fixed, onDemand);
    }
}
