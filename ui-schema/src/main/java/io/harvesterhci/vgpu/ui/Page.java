package io.harvesterhci.vgpu.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of the console's files. None holds anything of a cluster. */
public record Page(String mediaType, String text) {
    private static final Pattern PATH = Pattern.compile("(?:/[a-z-]+){1,2}\\.([a-z]+)");
    private static final Map<String, String> MEDIA_TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    public static Optional<Page> at(String path) throws IOException {
        Matcher file = PATH.matcher(path.equals("/") ? "/index.html" : path);
        String mediaType = file.matches() ? MEDIA_TYPES.get(file.group(1)) : null;
        if (mediaType == null) {
            return Optional.empty();
        }
        try (InputStream content = Page.class.getResourceAsStream("/console" + file.group())) {
            return content == null
                    ? Optional.empty()
                    : Optional.of(new Page(mediaType, new String(content.readAllBytes(), UTF_8)));
        }
    }
}
