package io.harvesterhci.vgpu.lab.faults.live;

import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.Json;
import io.harvesterhci.vgpu.lab.faults.Seat;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Enables and disables vGPUs over and over, and measures what agent and manager hold on to. */
final class Cycles {
    private static final int AT_ONCE = 10;
    private static final int SAMPLES = 10;
    private static final String TYPE = "NVIDIA A2-1Q";

    /** Pools of threads and connections breathe, and the JVM compiles for a long time. */
    private static final int SPARE_HANDLES = 8;

    private static final double SPARE_MEMORY = 1.1;

    private record Sample(long threads, long descriptors, long residentMib) {
        static Sample of(Path process) {
            String status = LabNode.read(process.resolve("status"));
            try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
                return new Sample(figure(status, "Threads"), descriptors.count(), figure(status, "VmRSS") / 1024);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        boolean isFlatSince(Sample earlier) {
            return threads <= earlier.threads + SPARE_HANDLES
                    && descriptors <= earlier.descriptors + SPARE_HANDLES
                    && residentMib <= earlier.residentMib * SPARE_MEMORY;
        }

        @Override
        public String toString() {
            return "%3d threads %3d descriptors %3d MiB".formatted(threads, descriptors, residentMib);
        }

        private static long figure(String status, String name) {
            return Pattern.compile(name + ":\\s+([0-9]+)")
                    .matcher(status)
                    .results()
                    .mapToLong(found -> Long.parseLong(found.group(1)))
                    .sum();
        }
    }

    private final LabSite site;
    private final Seat seat;
    private final PrintWriter out;

    Cycles(LabSite site, Seat seat, PrintWriter out) {
        this.site = site;
        this.seat = seat;
        this.out = out;
    }

    /** Says whether both are at the end as they were after the first third. */
    boolean areFlat(int cycles) {
        Waits.until("a leader", () -> site.leader().isPresent());
        List<Path> processes = Stream.of(
                        site.pods("harvester-vgpu-agent").get(0), site.leader().orElseThrow())
                .map(pod -> site.nodeOf(pod).processOf(pod))
                .toList();
        List<List<Sample>> samples = new ArrayList<>();
        int done = 0;
        for (int part = 1; part <= SAMPLES; part++) {
            setGpuEnabled(true);
            for (; done < (long) cycles * part / SAMPLES; done += AT_ONCE) {
                setSlots(TYPE, AT_ONCE);
                setSlots("", 0);
            }
            setGpuEnabled(false);
            samples.add(processes.stream().map(Sample::of).toList());
            out.printf(
                    "%5d cycles   agent %s   manager %s%n",
                    done, samples.get(part - 1).get(0), samples.get(part - 1).get(1));
        }
        return IntStream.range(0, processes.size())
                .allMatch(index -> samples.get(SAMPLES - 1)
                        .get(index)
                        .isFlatSince(samples.get(SAMPLES / 3 - 1).get(index)));
    }

    private void setGpuEnabled(boolean enabled) {
        change("SRIOVGPUDevice", seat.gpu(), "enabled: " + enabled);
        Waits.until(
                "the GPU's slots",
                () -> enabled
                        ? site.list("VGPUDevice").size() >= AT_ONCE
                        : site.list("VGPUDevice").isEmpty());
    }

    private void setSlots(String type, int count) {
        site.list("VGPUDevice").stream()
                .limit(AT_ONCE)
                .forEach(slot -> change(
                        "VGPUDevice", Json.name(slot), "enabled: " + (count > 0) + ", vGPUTypeName: '" + type + "'"));
        Waits.until(count + " vGPUs", () -> {
            Host host = site.node(seat.node()).host();
            return host.vgpus().count() == count
                    && host.advertised()
                                    .getOrDefault(Host.resourceOf(TYPE), Set.of())
                                    .size()
                            == count;
        });
    }

    /** The webhook may not have seen the last change yet. */
    private void change(String kind, String name, String spec) {
        Waits.until("an edit of " + name, () -> site.patch(kind, name, Json.parse("{spec: {" + spec + "}}")));
    }
}
