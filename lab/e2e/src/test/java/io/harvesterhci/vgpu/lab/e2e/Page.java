package io.harvesterhci.vgpu.lab.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.contentOf;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the manual, and its examples. */
record Page(Path file) {
    /** A block in a list is indented. */
    private static final Pattern BLOCK = Pattern.compile("(?ms)^( *)```(\\w*)\\n(.*?)^\\1```$");

    /** The blocks in a language, in their order. */
    List<String> blocks(String language) {
        return BLOCK.matcher(contentOf(file.toFile(), UTF_8))
                .results()
                .filter(block -> block.group(2).equals(language))
                .map(block -> block.group(3).replaceAll("(?m)^" + block.group(1), ""))
                .toList();
    }

    String name() {
        return file.getFileName().toString();
    }
}
