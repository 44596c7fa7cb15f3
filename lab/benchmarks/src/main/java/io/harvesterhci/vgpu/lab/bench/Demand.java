package io.harvesterhci.vgpu.lab.bench;

import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.live.Waits;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * From a VM's creation until it runs, with its vGPU made on demand and with one waiting. It takes node1's second and
 * third A2.
 */
final class Demand {
    private static final String MADE = "NVIDIA A2-1A";
    private static final String WAITING = "NVIDIA A2-1B";
    private static final int STARTS = 9;

    /** The kubelet's default. The starts are spread evenly over it, or all could meet it in one phase. */
    private static final Duration STATUS_PERIOD = Duration.ofSeconds(10);

    private final Lab lab;

    Demand(Lab lab) {
        this.lab = lab;
    }

    /** The first start of each kind is a warm-up. Each VM goes before the next comes, and a vGPU made for it too. */
    List<Figure> measure() {
        lab.createPool("made", "gpuSelector: {indexes: [1]}, onDemand: {types: ['" + MADE + "'], releaseAfter: '0s'}");
        lab.createPool("waiting", "gpuSelector: {indexes: [2]}, vgpus: [{type: '" + WAITING + "', count: 1}]");
        Waits.until("the pools", () -> lab.isReady(VGPUPool.class, "made") && lab.isReady(VGPUPool.class, "waiting"));
        lab.awaitQuiet();
        start("made-first", MADE);
        start("waiting-first", WAITING);
        Timings made = new Timings();
        Timings waiting = new Timings();
        for (int index = 0; index < STARTS; index++) {
            Duration pause =
                    Duration.ofSeconds(1).plus(STATUS_PERIOD.multipliedBy(index).dividedBy(STARTS));
            Waits.pause(pause);
            made.add(start("made-" + index, MADE));
            Waits.pause(pause);
            waiting.add(start("waiting-" + index, WAITING));
        }
        return List.of(
                Figure.of("demand", "VM created until Running, p50", "s", made.medianMillis() / 1000)
                        .beside(waiting.medianMillis() / 1000)
                        .atMostMore(2),
                Figure.of("demand", "The same, slowest", "s", made.percentileMillis(100) / 1000)
                        .beside(waiting.percentileMillis(100) / 1000));
    }

    private Duration start(String name, String type) {
        long start = System.nanoTime();
        lab.create(vmWith(name, type));
        lab.api
                .resources(VirtualMachineInstance.class)
                .inNamespace("default")
                .withName(name)
                .waitUntilCondition(
                        instance -> instance != null
                                && lab.jsonOf(instance)
                                        .at("/status/phase")
                                        .asText()
                                        .equals("Running"),
                        3,
                        TimeUnit.MINUTES);
        Duration time = Timings.since(start);
        lab.api
                .resources(VirtualMachine.class)
                .inNamespace("default")
                .withName(name)
                .delete();
        Waits.until(
                name + " to go",
                () -> lab.api.pods().inNamespace("default").list().getItems().isEmpty());
        Waits.until(
                "its vGPU to go", () -> lab.node("node1").sim("vgpus").stream().noneMatch(vgpu -> vgpu.endsWith(MADE)));
        return time;
    }

    static String vmWith(String name, String type) {
        return """
                {apiVersion: 'kubevirt.io/v1', kind: 'VirtualMachine', metadata: {name: '%s', namespace: 'default'},
                 spec: {runStrategy: 'Always',
                        template: {spec: {domain: {memory: {guest: '128Mi'},
                          devices: {gpus: [{name: 'a', deviceName: '%s'}]}}}}}}
                """.formatted(name, Host.resourceOf(type));
    }
}
