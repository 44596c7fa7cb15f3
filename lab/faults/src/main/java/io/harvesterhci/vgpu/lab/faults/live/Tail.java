package io.harvesterhci.vgpu.lab.faults.live;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Follows a log that only grows. */
public final class Tail {
    private final Path file;
    private long position;

    public Tail(Path file) {
        this.file = file;
    }

    /** The whole lines that are new. */
    public List<String> take() {
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(position);
            String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            int end = text.lastIndexOf('\n') + 1;
            position += end;
            return text.substring(0, end).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
