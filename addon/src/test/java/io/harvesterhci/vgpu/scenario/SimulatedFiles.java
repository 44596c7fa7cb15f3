package io.harvesterhci.vgpu.scenario;

import io.harvesterhci.vgpu.host.HostFiles;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import io.harvesterhci.vgpu.lab.simulator.Sysfs;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Gives the product the simulator's sysfs, without FUSE. */
final class SimulatedFiles implements HostFiles {
    private interface Reading<T> {
        T from(Sysfs sysfs, String path) throws Errno;
    }

    private final Supplier<NvidiaHost> host;

    /** Paths that give an I/O error. */
    Predicate<String> broken = path -> false;

    SimulatedFiles(Supplier<NvidiaHost> host) {
        this.host = host;
    }

    @Override
    public List<String> list(String directory) throws IOException {
        return look(directory, Sysfs::list).orElse(List.of());
    }

    @Override
    public Optional<String> read(String file) throws IOException {
        return look(file, Sysfs::read).map(String::strip);
    }

    @Override
    public Optional<String> linkName(String link) throws IOException {
        return look(link, Sysfs::readLink).map(target -> target.substring(target.lastIndexOf('/') + 1));
    }

    @Override
    public void write(String file, String text) throws IOException {
        new Sysfs(host.get()).write(file.substring("sys/".length()), text);
    }

    private <T> Optional<T> look(String path, Reading<T> reading) throws IOException {
        if (broken.test(path)) {
            throw new IOException("/" + path + ": Input/output error");
        }
        try {
            return Optional.of(reading.from(new Sysfs(host.get()), path.substring("sys/".length())));
        } catch (Errno e) {
            if (e.code() == Errno.Code.ENOENT) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
