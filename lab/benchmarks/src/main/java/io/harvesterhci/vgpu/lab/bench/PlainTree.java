package io.harvesterhci.vgpu.lab.bench;

import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import io.harvesterhci.vgpu.lab.simulator.SriovManage;
import io.harvesterhci.vgpu.lab.simulator.Sysfs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Writes the sysfs of 16 simulated A2 with 256 vGPUs of three types as plain files, which any plugin can read. */
final class PlainTree {
    static final int DEVICES = 256;
    static final int TYPES = 3;

    private static final int CARDS = 16;

    /** 1B, 1Q and 1A. */
    private static final List<String> TYPE_DIRECTORIES = List.of("nvidia-742", "nvidia-744", "nvidia-749");

    private PlainTree() {}

    static void write(Path root) throws IOException {
        NvidiaHost host = new NvidiaHost(Collections.nCopies(CARDS, "a2"), line -> {});
        host.setDriver(NvidiaHost.DriverState.READY);
        new SriovManage(host, time -> {}).run(List.of("-e", "ALL"));
        Sysfs sysfs = new Sysfs(host);
        List<String> parents = sysfs.list("class/mdev_bus");
        for (int index = 0; index < parents.size(); index++) {
            String type = TYPE_DIRECTORIES.get(index % TYPES);
            sysfs.write(
                    "class/mdev_bus/" + parents.get(index) + "/mdev_supported_types/" + type + "/create",
                    UUID.randomUUID().toString());
        }
        copy(sysfs, "", root);
    }

    /** The simulator tells what an entry is by the error that it gives when taken for something else. */
    private static void copy(Sysfs sysfs, String path, Path to) throws IOException {
        Optional<String> target = unless(Errno.Code.EINVAL, () -> sysfs.readLink(path));
        if (target.isPresent()) {
            Files.createSymbolicLink(to, Path.of(target.get()));
            return;
        }
        Optional<List<String>> names = unless(Errno.Code.ENOTDIR, () -> sysfs.list(path));
        if (names.isEmpty()) {
            Files.writeString(
                    to, unless(Errno.Code.EACCES, () -> sysfs.read(path)).orElse(""));
            return;
        }
        Files.createDirectories(to);
        for (String name : names.get()) {
            copy(sysfs, path + "/" + name, to.resolve(name));
        }
    }

    /** One question to a simulator's sysfs. */
    interface Reading<T> {
        T take() throws Errno;
    }

    static <T> Optional<T> unless(Errno.Code expected, Reading<T> reading) throws Errno {
        try {
            return Optional.of(reading.take());
        } catch (Errno e) {
            if (e.code() != expected) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
