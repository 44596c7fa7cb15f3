package io.harvesterhci.vgpu.lab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.lab.faults.live.ProcessSample;
import io.harvesterhci.vgpu.lab.faults.live.Waits;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an agent takes to start and to idle. */
final class Footprint {
    private static final String NAME = "footprint";
    private static final String SERVER = "server";
    private static final int STARTS = 3;

    /** Of the captured server's 226 functions, 26 are bridges and 16 are the VFs of its GPU. */
    private static final int SERVERS_PCI_DEVICES = 184;

    private static final Duration WARM_UP = Duration.ofMinutes(2);

    /** The agent reads all of sysfs once in this time. */
    private static final Duration IDLE = Duration.ofMinutes(5);

    /** One process at both ends of the idle time. */
    private record Idling(ProcessSample first, ProcessSample last) {
        double percentOfACore() {
            return 100.0 * last.processorTime().minus(first.processorTime()).toMillis() / IDLE.toMillis();
        }
    }

    private final Lab lab;

    Footprint(Lab lab) {
        this.lab = lab;
    }

    /** That of a {@link FullNode}, and that of node2, which has no GPU. */
    List<Figure> measure() throws IOException {
        Kubelet kubelet = FullNode.fill(lab);
        Timings starts = new Timings();
        for (int count = 0; count < STARTS; count++) {
            starts.add(restartAgent(kubelet));
            lab.awaitQuiet();
        }
        long launched = System.nanoTime();
        Process bare = new ProcessBuilder(Lab.java(BareOperator.class))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try (BufferedReader output = bare.inputReader(UTF_8)) {
            requireNonNull(output.readLine(), "the bare operator has ended");
            Figure start = Figure.of(NAME, "Start until 256 are advertised, median", "s", starts.medianMillis() / 1000)
                    .beside(Timings.seconds(Timings.since(launched)))
                    .atMostTimes(1.5);
            return Stream.concat(idle(Path.of("/proc", String.valueOf(bare.pid()))).stream(), Stream.of(start))
                    .toList();
        } finally {
            bare.destroy();
        }
    }

    /** That of a real server's capture, with passthrough on. It is the agent that made all the objects. */
    List<Figure> measureServer() {
        Waits.until(
                "the server's PCIDevices",
                () -> lab.api.resources(PCIDevice.class).list().getItems().size() == SERVERS_PCI_DEVICES);
        lab.awaitQuiet();
        Idling agent =
                watchIdle(List.of(lab.processOf(lab.pod(Lab.AGENT, "node1")))).get(0);
        return List.of(
                Figure.of(SERVER, "Resident memory", "MiB", (double)
                                agent.last().residentMib())
                        .atMost(150),
                Figure.of(SERVER, "Of that, not backed by files", "MiB", (double)
                        agent.last().anonymousMib()),
                Figure.of(SERVER, "Share of a core", "%", agent.percentOfACore())
                        .atMost(2),
                Figure.of(SERVER, "API writes", "", lab.takeWrites().size()).atMost(0));
    }

    private List<Idling> watchIdle(List<Path> processes) {
        Waits.pause(WARM_UP);
        lab.takeWrites();
        List<ProcessSample> first = processes.stream().map(ProcessSample::of).toList();
        Waits.pause(IDLE);
        return IntStream.range(0, processes.size())
                .mapToObj(index -> new Idling(first.get(index), ProcessSample.of(processes.get(index))))
                .toList();
    }

    private Duration restartAgent(Kubelet kubelet) throws IOException {
        lab.api.resource(lab.pod(Lab.AGENT, FullNode.NAME)).delete();
        // Asking for the new pod now would take processor time from its start.
        Instant deleted = Instant.now();
        while (kubelet.writtenAt().isBefore(deleted) || kubelet.count() < FullNode.VGPUS) {
            kubelet.awaitCheckpoint();
        }
        Instant advertised = kubelet.writtenAt();
        Duration time = Duration.between(
                ProcessSample.of(lab.processOf(lab.pod(Lab.AGENT, FullNode.NAME)))
                        .started(),
                advertised);
        if (time.isNegative()) {
            throw new IllegalStateException("the kubelet's last list is not from the new agent");
        }
        return time;
    }

    private List<Figure> idle(Path bareProcess) {
        List<Idling> idling = watchIdle(List.of(
                lab.processOf(lab.pod(Lab.AGENT, FullNode.NAME)),
                lab.processOf(lab.pod(Lab.AGENT, "node2")),
                bareProcess));
        Idling agent = idling.get(0);
        Idling empty = idling.get(1);
        Idling bare = idling.get(2);
        return List.of(
                Figure.of(NAME, "Resident memory", "MiB", (double) agent.last().residentMib())
                        .beside((double) bare.last().residentMib())
                        .atMost(150),
                Figure.of(NAME, "Of that, not backed by files", "MiB", (double)
                                agent.last().anonymousMib())
                        .beside((double) bare.last().anonymousMib()),
                Figure.of(NAME, "Share of a core", "%", agent.percentOfACore())
                        .beside(bare.percentOfACore())
                        .atMost(2),
                Figure.of(NAME, "API writes", "", lab.takeWrites().size()).atMost(0),
                Figure.of(NAME, "Without a GPU: resident memory", "MiB", (double)
                        empty.last().residentMib()),
                Figure.of(NAME, "Without a GPU: share of a core", "%", empty.percentOfACore()));
    }
}
