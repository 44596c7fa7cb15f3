package io.harvesterhci.vgpu.lab.simulator;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** {@code check GPU...} tests the names; {@code mount SYS VFIO GPU...} runs a host and prints its journal. */
public final class SimulatorMain {
    /**
     * Like sysfs, it must show every change at once. Only names that exist are cached, which hides nothing: every
     * operation on one still comes to us with its path.
     */
    private static final String[] OPTIONS = {
        "-o", "allow_other,direct_io,attr_timeout=0,negative_timeout=0,entry_timeout=60"
    };

    private final Path vfioDirectory;
    private final NvidiaHost host;
    private Set<Integer> groups = Set.of();

    private SimulatorMain(Path vfioDirectory, List<String> models) {
        this.vfioDirectory = vfioDirectory;
        this.host = new NvidiaHost(models, this::onChange);
    }

    public static void main(String[] arguments) {
        List<String> words = List.of(arguments);
        try {
            if (words.get(0).equals("check")) {
                new NvidiaHost(words.subList(1, words.size()), line -> {}).tree();
            } else {
                new SimulatorMain(Path.of(words.get(2)), words.subList(3, words.size())).mount(Path.of(words.get(1)));
            }
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private void mount(Path mountPoint) {
        System.out.println("boot");
        SriovManage script = new SriovManage(host, SimulatorMain::sleep);
        new SysfsFuse(new Sysfs(host), () -> new Session(host, script)).mount(mountPoint, true, false, OPTIONS);
    }

    /** The container runtime needs a real character device for each group, and any will do. */
    private void onChange(String event) {
        System.out.println(event);
        Set<Integer> next = host.vfioGroups();
        try {
            for (int group : next) {
                if (!groups.contains(group)) {
                    Files.createSymbolicLink(vfioDirectory.resolve(String.valueOf(group)), Path.of("/dev/null"));
                }
            }
            for (int group : groups) {
                if (!next.contains(group)) {
                    Files.delete(vfioDirectory.resolve(String.valueOf(group)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        groups = next;
    }

    private static void sleep(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
