package io.harvesterhci.vgpu.lab.faults.live;

import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.Json;
import io.harvesterhci.vgpu.lab.faults.Seat;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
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
        List<List<ProcessSample>> samples = new ArrayList<>();
        int done = 0;
        for (int part = 1; part <= SAMPLES; part++) {
            setGpuEnabled(true);
            for (; done < (long) cycles * part / SAMPLES; done += AT_ONCE) {
                setSlots(TYPE, AT_ONCE);
                setSlots("", 0);
            }
            setGpuEnabled(false);
            samples.add(processes.stream().map(ProcessSample::of).toList());
            out.printf(
                    "%5d cycles   agent %s   manager %s%n",
                    done,
                    describe(samples.get(part - 1).get(0)),
                    describe(samples.get(part - 1).get(1)));
        }
        return IntStream.range(0, processes.size())
                .allMatch(index -> isFlat(
                        samples.get(SAMPLES / 3 - 1).get(index),
                        samples.get(SAMPLES - 1).get(index)));
    }

    private static boolean isFlat(ProcessSample earlier, ProcessSample later) {
        return later.threads() <= earlier.threads() + SPARE_HANDLES
                && later.descriptors() <= earlier.descriptors() + SPARE_HANDLES
                && later.residentMib() <= earlier.residentMib() * SPARE_MEMORY;
    }

    private static String describe(ProcessSample sample) {
        return "%3d threads %3d descriptors %3d MiB"
                .formatted(sample.threads(), sample.descriptors(), sample.residentMib());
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
