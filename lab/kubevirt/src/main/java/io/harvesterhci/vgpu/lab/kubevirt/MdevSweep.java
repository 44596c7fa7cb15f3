package io.harvesterhci.vgpu.lab.kubevirt;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** virt-handler's removal of every mdev whose type it was not told of, whoever made it and whoever uses it. */
final class MdevSweep {
    private static final Logger LOG = LoggerFactory.getLogger(MdevSweep.class);

    private MdevSweep() {}

    static void run(Path sysfs, KubeVirtSettings settings) {
        try (Stream<Path> mdevs = Files.list(sysfs.resolve("bus/mdev/devices"))) {
            for (Path mdev : mdevs.toList()) {
                String type = Files.readString(mdev.resolve("mdev_type/name")).strip();
                if (settings.sweeps(
                        type,
                        Files.readSymbolicLink(mdev.resolve("mdev_type"))
                                .getFileName()
                                .toString())) {
                    Files.writeString(mdev.resolve("remove"), "1", StandardOpenOption.WRITE);
                    LOG.info("Swept {} of type {}", mdev.getFileName(), type);
                }
            }
        } catch (IOException | UncheckedIOException e) {
            LOG.debug("The node has no mdevs, or is rebooting", e);
        }
    }
}
