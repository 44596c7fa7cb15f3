package io.harvesterhci.vgpu.lab.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.dsl.ExecWatch;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.lab.faults.live.LabNode;
import io.harvesterhci.vgpu.lab.faults.live.Tail;
import io.harvesterhci.vgpu.lab.faults.live.Waits;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** From the driver being ready until the kubelet has all vGPUs of a {@link FullNode} again. */
final class Restore {
    private static final String DRIVER = "app=nvidia-driver-daemonset";
    private static final Duration JOURNAL_PERIOD = Duration.ofMillis(20);

    private final Lab lab;
    private final LabNode node;

    Restore(Lab lab) {
        this.lab = lab;
        node = lab.node(FullNode.NAME);
    }

    List<Figure> measure() throws IOException {
        Kubelet kubelet = FullNode.fill(lab);
        Tail journal = new Tail(lab.log(FullNode.NAME + "-gpus.log"));
        // The kubelet starts the container again, which loads the driver as after a reboot.
        lab.signal(lab.pod(DRIVER, FullNode.NAME), "KILL");
        node.sim("driver stopped");
        journal.take();
        CompletableFuture<Long> ready = CompletableFuture.supplyAsync(() -> {
            awaitLines(journal, "driver READY", 1);
            return System.nanoTime();
        });
        kubelet.await(count -> count == 0);
        long start = Lab.await("the driver", ready);
        CompletableFuture<Duration> secondCard = CompletableFuture.supplyAsync(() -> {
            awaitLines(journal, " has " + FullNode.PER_CARD + " VFs", 2);
            return Timings.since(start);
        });
        kubelet.await(count -> count >= FullNode.PER_CARD);
        Duration firstCard = Timings.since(start);
        kubelet.await(count -> count == FullNode.VGPUS);
        Duration all = Timings.since(start);
        lab.awaitQuiet();
        return List.of(
                Figure.of("restore", "Driver ready until 256 are advertised", "s", Timings.seconds(all))
                        .beside(Timings.seconds(plainLoop()))
                        .atMostTimes(1.1),
                Figure.of(
                                "restore",
                                "First card advertised, beside the second's script ending",
                                "s",
                                Timings.seconds(firstCard))
                        .beside(Timings.seconds(Lab.await("the second card", secondCard)))
                        .atMostTimes(1));
    }

    private static void awaitLines(Tail journal, String ending, int count) {
        long end = System.nanoTime() + Duration.ofMinutes(3).toNanos();
        for (long seen = 0;
                seen < count;
                seen += journal.take().stream()
                        .filter(line -> line.endsWith(ending))
                        .count()) {
            if (System.nanoTime() > end) {
                throw new IllegalStateException("gave up waiting for \"" + ending + "\" in the journal");
            }
            Waits.pause(JOURNAL_PERIOD);
        }
    }

    /** The script for each card, and then a write and a read for each of its vGPUs. It asks nvidia-smi nothing. */
    private Duration plainLoop() {
        Pod driver = lab.pod(DRIVER, FullNode.NAME);
        Map<String, List<VGPUDevice>> cards = lab.api.resources(VGPUDevice.class).list().getItems().stream()
                .collect(groupingBy(slot -> requireNonNull(slot.getSpec().parentGPUDeviceAddress())));
        run(driver, "true");
        Timings loop = new Timings();
        lab.withoutAgent(FullNode.NAME, () -> {
            node.sim("driver stopped");
            node.sim("driver ready");
            long start = System.nanoTime();
            cards.forEach((card, slots) -> {
                run(driver, "/usr/lib/nvidia/sriov-manage", "-e", card);
                slots.forEach(this::createVgpu);
            });
            loop.add(Timings.since(start));
        });
        return Duration.ofMillis((long) loop.medianMillis());
    }

    /** Under vendor VFIO the status has the type's id in place of a UUID. */
    private void createVgpu(VGPUDevice slot) {
        Path type = SimulatedBus.function(node, requireNonNull(slot.getSpec().address()))
                .resolve("nvidia/current_vgpu_type");
        String id = requireNonNull(slot.getStatus().uuid());
        SimulatedBus.write(type, id);
        SimulatedBus.expect(type, id);
    }

    private void run(Pod pod, String... command) {
        try (ExecWatch exec = lab.api
                .pods()
                .resource(pod)
                .writingOutput(OutputStream.nullOutputStream())
                .withReadyWaitTimeout(0)
                .exec(command)) {
            if (Lab.await(command[0], exec.exitCode()) != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed");
            }
        }
    }
}
