package io.harvesterhci.vgpu.cli.output;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.core.common.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Text in columns, as kubectl prints it, with a row for each item. */
public final class Table<T> {
    private final List<T> items;
    private final List<String> lines;

    public Table(List<T> items) {
        this.items = items;
        lines = new ArrayList<>(Collections.nCopies(items.size() + 1, ""));
    }

    /** A null value is shown as a dash. */
    public Table<T> column(String title, Function<T, @Nullable Object> value) {
        List<String> cells = new ArrayList<>(List.of(title));
        items.forEach(item -> cells.add(Text.line(Objects.toString(value.apply(item), "-"))));
        int width = cells.stream().mapToInt(String::length).max().orElseThrow();
        for (int row = 0; row < cells.size(); row++) {
            lines.set(row, lines.get(row) + ("%-" + width + "s   ").formatted(cells.get(row)));
        }
        return this;
    }

    /** A cell for a list, which is null if that is empty. */
    public static @Nullable String listed(List<String> items) {
        return items.isEmpty() ? null : Text.some(items);
    }

    public String text() {
        return lines.stream().map(line -> line.stripTrailing() + "\n").collect(joining());
    }
}
