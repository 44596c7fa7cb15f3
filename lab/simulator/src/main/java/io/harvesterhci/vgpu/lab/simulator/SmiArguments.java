package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** An nvidia-smi command line. An option without a value has an empty one. */
record SmiArguments(String subcommand, SortedMap<String, String> options) {
    private static final Set<String> SUBCOMMANDS = Set.of("mig", "vgpu");
    private static final Set<String> TAKE_A_VALUE = Set.of("-i", "-gi", "-cgi", "-shm", "-mig");

    static SmiArguments parse(List<String> arguments) {
        Deque<String> words = new ArrayDeque<>(arguments);
        String subcommand = !words.isEmpty() && SUBCOMMANDS.contains(words.getFirst()) ? words.removeFirst() : "";
        SortedMap<String, String> options = new TreeMap<>();
        while (!words.isEmpty()) {
            String option = words.removeFirst();
            options.put(option, TAKE_A_VALUE.contains(option) && !words.isEmpty() ? words.removeFirst() : "");
        }
        return new SmiArguments(subcommand, options);
    }

    /** The subcommand and the sorted options, without their values or the choice of card. */
    String shape() {
        return Stream.concat(Stream.of(subcommand), options.keySet().stream())
                .filter(word -> !word.isEmpty() && !word.equals("-i"))
                .collect(joining(" "));
    }

    boolean has(String option) {
        return options.containsKey(option);
    }

    String value(String option) {
        return options.getOrDefault(option, "");
    }

    List<String> values(String option) {
        return List.of(value(option).split(",", -1));
    }
}
