package io.harvesterhci.vgpu.lab.harvester.stock.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** A directory in sysfs. Failures are {@link UncheckedIOException}s. */
public class SysfsEntry {
    private final Path directory;

    public SysfsEntry(Path directory) {
        this.directory = directory;
    }

    public String name() {
        return directory.getFileName().toString();
    }

    /** Where it is among the devices, with links followed. */
    Path location() {
        try {
            return directory.toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean has(String file) {
        return Files.exists(directory.resolve(file));
    }

    public List<String> children(String folder) {
        return list(directory.resolve(folder)).stream()
                .map(child -> child.getFileName().toString())
                .toList();
    }

    /** The last name of a link's target, which is empty if there is no link. */
    public String link(String file) {
        try {
            return has(file)
                    ? Files.readSymbolicLink(directory.resolve(file))
                            .getFileName()
                            .toString()
                    : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String read(String file) {
        try {
            return Files.readString(directory.resolve(file)).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void write(String file, String text) {
        try {
            Files.writeString(directory.resolve(file), text, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write " + text + " to " + directory.resolve(file), e);
        }
    }

    static List<Path> list(Path folder) {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> children = Files.list(folder)) {
            return children.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
