package io.harvesterhci.vgpu.lab.faults.live;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a process holds and has used, by its folder in {@code /proc}.
 *
 * @param anonymousMib the part of its resident memory that no file backs
 * @param peakMib the most that was ever resident
 */
public record ProcessSample(
        long threads,
        long descriptors,
        long residentMib,
        long anonymousMib,
        long peakMib,
        Duration processorTime,
        Instant started) {
    /** The kernel shows times to programs in hundredths of a second. */
    private static final Duration TICK = Duration.ofMillis(10);

    /** Fields of {@code stat}, counted from the one after the command's name. */
    private static final int USER_TIME = 11;

    private static final int SYSTEM_TIME = 12;
    private static final int START_TIME = 19;

    public static ProcessSample of(Path process) {
        String status = LabNode.read(process.resolve("status"));
        String stat = LabNode.read(process.resolve("stat"));
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
            return new ProcessSample(
                    figure(status, "Threads"),
                    descriptors.count(),
                    figure(status, "VmRSS") / 1024,
                    figure(status, "RssAnon") / 1024,
                    figure(status, "VmHWM") / 1024,
                    ticks(fields[USER_TIME]).plus(ticks(fields[SYSTEM_TIME])),
                    bootTime().plus(ticks(fields[START_TIME])));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The JDK knows it only to the second. */
    private static Instant bootTime() {
        String seconds = LabNode.read(Path.of("/proc/uptime")).split(" ", -1)[0];
        return Instant.now().minus(ticks(seconds.replace(".", "")));
    }

    private static Duration ticks(String count) {
        return TICK.multipliedBy(Long.parseLong(count));
    }

    private static long figure(String status, String name) {
        return Pattern.compile(name + ":\\s+([0-9]+)")
                .matcher(status)
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .sum();
    }
}
