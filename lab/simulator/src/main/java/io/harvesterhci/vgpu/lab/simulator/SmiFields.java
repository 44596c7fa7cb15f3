package io.harvesterhci.vgpu.lab.simulator;

/** Writes nvidia-smi's indented lists of keys and values. */
final class SmiFields {
    static final String NOT_APPLICABLE = "N/A";

    private static final String INDENT = "    ";
    private static final int KEY_COLUMNS = 42;

    private final StringBuilder text = new StringBuilder();

    SmiFields heading(int depth, String heading) {
        text.append(INDENT.repeat(depth)).append(heading).append('\n');
        return this;
    }

    SmiFields field(int depth, String key, Object value) {
        String start = INDENT.repeat(depth) + key;
        text.append(start).append(" ".repeat(Math.max(1, KEY_COLUMNS - start.length())));
        text.append(": ").append(value).append('\n');
        return this;
    }

    String text() {
        return text.toString();
    }
}
