package io.harvesterhci.vgpu.view;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The output of {@code vgpu doctor}: each link of the chain, and what is wrong with it. */
public record Checkup(List<Check> checks, List<Problem> findings, List<Problem> notes) {
    /** One link. {@code skipped} says why it could not be checked in full. */
    public record Check(Link name, boolean passed, @Nullable String skipped) {}

    public static Checkup of(Findings findings) {
        List<Problem> problems = findings.problems();
        return new Checkup(
                Arrays.stream(Link.values())
                        .map(link -> {
                            String skipped = findings.whyUnchecked(link).orElse(null);
                            boolean sound = problems.stream().noneMatch(problem -> problem.check() == link);
                            return new Check(link, sound && skipped == null, skipped);
                        })
                        .toList(),
                problems,
                findings.notes());
    }
}
