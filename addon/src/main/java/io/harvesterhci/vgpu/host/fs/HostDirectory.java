package io.harvesterhci.vgpu.host.fs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The host's files under a directory: its root as mounted in a pod, or a capture of it. */
public final class HostDirectory implements HostFiles {
    /** A sysfs attribute is one page at most, and no platform's page is larger. */
    private static final int MAX_FILE_BYTES = 65_536;

    /** The kernel's tables grow with the node's pods: its mounts can take megabytes. */
    private static final int MAX_TABLE_BYTES = 16 << 20;

    private final Path root;

    public HostDirectory(Path root) {
        this.root = root;
    }

    @Override
    public List<String> list(String directory) throws IOException {
        try (Stream<Path> entries = Files.list(resolve(directory))) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (UncheckedIOException e) {
            throw failure(directory, e.getCause());
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    @Override
    public Optional<String> read(String file) throws IOException {
        int limit = file.startsWith("proc/") ? MAX_TABLE_BYTES : MAX_FILE_BYTES;
        try (InputStream in = Files.newInputStream(resolve(file))) {
            byte[] bytes = in.readNBytes(limit + 1);
            if (bytes.length > limit) {
                throw new IOException("longer than " + limit + " bytes");
            }
            return Optional.of(new String(bytes, UTF_8).replace("\uFEFF", "").strip());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    @Override
    public Optional<String> linkTarget(String link) throws IOException {
        try {
            return Optional.of(Files.readSymbolicLink(resolve(link)).toString());
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw failure(link, e);
        }
    }

    @Override
    public void write(String file, String text) throws IOException {
        try {
            Files.writeString(resolve(file), text, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw failure(file, e);
        }
    }

    /** A name from the host or from an object may have letters that the locale lacks. */
    private Path resolve(String path) throws IOException {
        try {
            return root.resolve(path);
        } catch (InvalidPathException e) {
            throw new IOException(e.getReason(), e);
        }
    }

    /** The JDK's messages have either the path or the cause. People need both, and the path as the host has it. */
    private static IOException failure(String path, @Nullable IOException e) {
        String cause = e == null ? null : e.getMessage();
        if (e instanceof FileSystemException failed) {
            cause = requireNonNullElse(failed.getReason(), inWords(failed));
        }
        return new IOException("/" + path + ": " + cause, e);
    }

    /** Turns {@code AccessDeniedException} into "access denied". */
    private static String inWords(FileSystemException e) {
        String name = e.getClass().getSimpleName().replace("Exception", "");
        return name.replaceAll("(?<=.)(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
    }
}
