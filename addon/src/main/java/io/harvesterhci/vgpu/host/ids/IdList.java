package io.harvesterhci.vgpu.host.ids;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Looks names up in {@code pci.ids} or {@code usb.ids}, which would take megabytes in memory. It reads the list as a
 * stream, and remembers an answer with its neighbours: a chipset has a hundred functions whose ids begin alike.
 */
final class IdList {
    /** A vendor or a class, and by their ids some of its devices or subclasses. */
    private record Section(@Nullable String name, Map<String, String> entries) {}

    /** Either is null if the list lacks it. */
    record Names(@Nullable String section, @Nullable String entry) {}

    private static final String GAP = "  ";

    private final String resource;
    private final Map<String, Section> remembered = new ConcurrentHashMap<>();

    IdList(String name) {
        resource = "/ids/" + name + ".gz";
    }

    /** As in {@code find("8086", "10fb")}, or {@code find("C 02", "00")} for a class. */
    Names find(String sectionId, String entryId) {
        String prefix = entryId.substring(0, Math.max(0, entryId.length() - 2));
        Section section = remembered.computeIfAbsent(sectionId + ":" + prefix, unused -> scan(sectionId, prefix));
        return new Names(section.name(), section.entries().get(entryId));
    }

    private Section scan(String sectionId, String prefix) {
        try (InputStream packed = requireNonNull(IdList.class.getResourceAsStream(resource), resource);
                BufferedReader list = new BufferedReader(new InputStreamReader(new GZIPInputStream(packed), UTF_8))) {
            String heading = sectionId + GAP;
            for (String line = list.readLine(); line != null; line = list.readLine()) {
                if (line.startsWith(heading)) {
                    return new Section(line.substring(heading.length()).strip(), entries(list, "\t" + prefix));
                }
            }
            return new Section(null, Map.of());
        } catch (IOException e) {
            throw new UncheckedIOException("The jar's " + resource + " is damaged", e);
        }
    }

    /** An entry has one tab before it. Lines with two are subsystems or interfaces. */
    private static Map<String, String> entries(BufferedReader list, String start) {
        return list.lines()
                .takeWhile(line -> line.isEmpty() || line.startsWith("\t") || line.startsWith("#"))
                .filter(line -> line.startsWith(start) && !line.startsWith("\t\t") && line.contains(GAP))
                .map(line -> line.substring(1).split(GAP, 2))
                .collect(Collectors.toUnmodifiableMap(
                        entry -> entry[0], entry -> entry[1].strip(), (first, second) -> first));
    }
}
