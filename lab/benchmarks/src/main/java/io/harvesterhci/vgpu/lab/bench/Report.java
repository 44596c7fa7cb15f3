package io.harvesterhci.vgpu.lab.bench;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.harvesterhci.vgpu.lab.faults.live.LabNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The figures of one run. Each lab adds its own to a file, and the last step prints them all. */
record Report(String hardware, List<Figure> figures) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final List<String> HEADINGS = List.of("BENCHMARK", "FIGURE", "MEASURED", "BASELINE", "TARGET", "");

    static void append(Path file, List<Figure> figures) throws IOException {
        for (Figure figure : figures) {
            Files.writeString(
                    file, JSON.writeValueAsString(figure) + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
    }

    static Report read(Path file) throws IOException {
        try (MappingIterator<Figure> figures = JSON.readerFor(Figure.class).readValues(file.toFile())) {
            return new Report(thisMachine(), figures.readAll());
        }
    }

    boolean missesATarget() {
        return figures.stream().anyMatch(figure -> Boolean.FALSE.equals(figure.met()));
    }

    String json() throws IOException {
        return JSON.writerWithDefaultPrettyPrinter().writeValueAsString(this) + "\n";
    }

    String table() {
        List<List<String>> rows = Stream.concat(
                        Stream.of(HEADINGS), figures.stream().map(Report::cellsOf))
                .toList();
        String format = IntStream.range(0, HEADINGS.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .mapToObj(width -> "%-" + (width + 2) + "s")
                .collect(joining());
        return rows.stream()
                        .map(row -> format.formatted(row.toArray()).stripTrailing() + "\n")
                        .collect(joining()) + "\nOn " + hardware + ".\n";
    }

    private static List<String> cellsOf(Figure figure) {
        return List.of(
                figure.benchmark(),
                figure.name(),
                figure.text(figure.value()),
                Optional.ofNullable(figure.baseline()).map(figure::text).orElse(""),
                requireNonNullElse(figure.target(), ""),
                Optional.ofNullable(figure.met())
                        .map(met -> met ? "met" : "MISSED")
                        .orElse(""));
    }

    private static String thisMachine() {
        String processor = LabNode.read(Path.of("/proc/cpuinfo"))
                .lines()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("an unnamed processor");
        return Runtime.getRuntime().availableProcessors() + " cores of " + processor + ", with Java "
                + Runtime.version().feature();
    }
}
