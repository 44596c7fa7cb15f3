package io.harvesterhci.vgpu.lab.harvester.stock;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** A PCI function's directory in sysfs. Failures are {@link UncheckedIOException}s. */
record PciFunction(Path directory) {
    static List<PciFunction> ofNvidia(Path sysfs) {
        return list(sysfs.resolve("bus/pci/devices")).stream()
                .map(PciFunction::new)
                .filter(function -> function.id("vendor").equals("10de"))
                .toList();
    }

    String address() {
        return directory.getFileName().toString();
    }

    boolean supportsSriov() {
        return has("sriov_vf_device") && !read("sriov_vf_device").equals("0");
    }

    boolean isVf() {
        return has("physfn");
    }

    String parentAddress() {
        return link("physfn");
    }

    List<String> vfAddresses() {
        return children(".").stream()
                .filter(name -> name.startsWith("virtfn"))
                .map(this::link)
                .sorted()
                .toList();
    }

    /** A hexadecimal attribute without its prefix. */
    String id(String file) {
        return read(file).replaceFirst("^0x", "");
    }

    boolean has(String file) {
        return Files.exists(directory.resolve(file));
    }

    List<String> children(String folder) {
        return list(directory.resolve(folder)).stream()
                .map(child -> child.getFileName().toString())
                .toList();
    }

    /** The last name of a link's target, which is empty if there is no link. */
    String link(String file) {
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

    String read(String file) {
        try {
            return Files.readString(directory.resolve(file)).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void write(String file, String text) {
        try {
            Files.writeString(directory.resolve(file), text, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write " + text + " to " + directory.resolve(file), e);
        }
    }

    private static List<Path> list(Path folder) {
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
