package io.harvesterhci.vgpu.lab.bench;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/**
 * One measured figure.
 *
 * @param baseline what it is compared with, measured in the same run
 * @param limit the most that meets its target; null for a figure that only explains others
 * @param target that limit in words
 */
record Figure(
        String benchmark,
        String name,
        String unit,
        double value,
        @Nullable Double baseline,
        @Nullable Double limit,
        @Nullable String target) {
    static Figure of(String benchmark, String name, String unit, double value) {
        return new Figure(benchmark, name, unit, value, null, null, null);
    }

    Figure beside(double other) {
        return new Figure(benchmark, name, unit, value, other, limit, target);
    }

    Figure atMost(double most) {
        return limitedTo(most, "at most " + text(most));
    }

    Figure atMostTimes(double factor) {
        return limitedTo(requireNonNull(baseline) * factor, "at most " + number(factor) + " times");
    }

    Figure atMostMore(double margin) {
        return limitedTo(requireNonNull(baseline) + margin, "at most " + text(margin) + " more");
    }

    /** Null without a target. */
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    @Nullable
    Boolean met() {
        return limit == null ? null : value <= limit;
    }

    String text(double amount) {
        return (number(amount) + " " + unit).strip();
    }

    private Figure limitedTo(double most, String words) {
        return new Figure(benchmark, name, unit, value, baseline, most, words);
    }

    /** To three digits, and whole numbers in full. */
    private static String number(double amount) {
        return amount >= 100
                ? String.valueOf(Math.round(amount))
                : BigDecimal.valueOf(amount)
                        .round(new MathContext(3))
                        .stripTrailingZeros()
                        .toPlainString();
    }
}
