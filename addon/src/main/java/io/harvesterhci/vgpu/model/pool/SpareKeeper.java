package io.harvesterhci.vgpu.model.pool;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Reason;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps a card's fixed spares, in the room that regular vGPUs leave. */
final class SpareKeeper {
    private SpareKeeper() {}

    static void topUp(Draft draft) {
        Map<String, Integer> missing = new LinkedHashMap<>(draft.cut.spares());
        missing.replaceAll(
                (type, count) -> draft.card.identity().lists(type) ? Math.max(0, count - draft.countOf(type)) : 0);
        List<String> wanted = TypeNames.listed(missing);
        if (!wanted.isEmpty()) {
            draft.room().admit(wanted).forEach(type -> draft.add(type, null));
        }
    }

    /** Says that one is being made. One that has no room is no fault, and is not waited for. */
    static Optional<Finding> progressOn(Draft draft) {
        Stream<String> drafted = draft.additions().stream()
                .filter(addition -> addition.madeFor() == null)
                .map(Draft.Addition::type);
        Stream<String> asked = draft.kept()
                .filter(place -> place.mark() != null
                        && place.isAwaited()
                        && place.madeFor().isEmpty())
                .map(Place::asked);
        return Stream.concat(drafted, asked)
                .filter(draft.cut.spares()::containsKey)
                .findFirst()
                .map(type -> Reason.ENABLING.because("Making " + type + "."));
    }
}
