package io.harvesterhci.vgpu.cli;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as Kubernetes users write them. */
final class Durations {
    private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,4})([sm])");

    private Durations() {}

    static Duration parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("expected 1 to 99999 seconds or minutes, such as 30s or 2m");
        }
        return Duration.of(
                Long.parseLong(parts.group(1)), parts.group(2).equals("s") ? ChronoUnit.SECONDS : ChronoUnit.MINUTES);
    }
}
