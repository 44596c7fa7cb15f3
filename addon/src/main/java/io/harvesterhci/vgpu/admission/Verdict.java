package io.harvesterhci.vgpu.admission;

import io.harvesterhci.vgpu.model.Text;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a request.
 *
 * @param refusal the cause and the way out; null if the request is admitted
 */
record Verdict(@Nullable String refusal, List<String> warnings) {
    static final Verdict ADMIT = new Verdict(null, List.of());

    static Verdict refuse(String why) {
        return new Verdict(Text.line(why), List.of());
    }

    static Verdict warn(String why) {
        return new Verdict(null, List.of(Text.line(why)));
    }

    /** The first refusal, or else the warnings of both. */
    Verdict and(Supplier<Verdict> check) {
        if (refusal != null) {
            return this;
        }
        Verdict next = check.get();
        return next.refusal != null
                ? next
                : new Verdict(
                        null,
                        Stream.concat(warnings.stream(), next.warnings.stream())
                                .distinct()
                                .toList());
    }
}
