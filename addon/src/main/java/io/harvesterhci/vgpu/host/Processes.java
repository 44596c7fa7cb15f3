package io.harvesterhci.vgpu.host;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The node's processes, those of its pods included. */
final class Processes {
    private static final Pattern PID = Pattern.compile("[0-9]+");

    private final HostFiles files;

    Processes(HostFiles files) {
        this.files = files;
    }

    Stream<String> ids() {
        return list("proc").filter(name -> PID.matcher(name).matches());
    }

    /** For a script, that of the script and not of its interpreter. */
    Optional<String> nameOf(String pid) {
        return quietly(() -> files.read("proc/" + pid + "/comm"));
    }

    /** One that has ended keeps its name until its parent collects it, but loses its command line. */
    boolean isAlive(String pid) {
        return quietly(() -> files.read("proc/" + pid + "/cmdline"))
                .filter(line -> !line.isEmpty())
                .isPresent();
    }

    Stream<String> openFilesOf(String pid) {
        String directory = "proc/" + pid + "/fd";
        return list(directory)
                .flatMap(descriptor -> quietly(() -> files.linkTarget(directory + "/" + descriptor)).stream());
    }

    private Stream<String> list(String directory) {
        return quietly(() -> Optional.of(files.list(directory))).orElse(List.of()).stream();
    }

    private interface Look<T> {
        Optional<T> take() throws IOException;
    }

    /** Processes and descriptors end while they are read. */
    private static <T> Optional<T> quietly(Look<T> look) {
        try {
            return look.take();
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
