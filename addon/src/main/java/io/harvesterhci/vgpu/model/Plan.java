package io.harvesterhci.vgpu.model;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A decision for a card, and one for each of its slots that has an object. */
public record Plan(Decision card, Map<PciAddress, Decision> slots) {
    public Plan {
        slots = Collections.unmodifiableMap(new TreeMap<>(slots));
    }

    /** Removals make room, and lost vGPUs get it before new ones, since VMs count on them. */
    public List<Step> steps() {
        return Stream.concat(Stream.of(card), slots.values().stream())
                .flatMap(decision -> Stream.ofNullable(decision.step()))
                .sorted(Comparator.comparingInt(Plan::rank))
                .toList();
    }

    public boolean withdraws(PciAddress slot) {
        Decision decision = slots.get(slot);
        return decision != null && decision.withdrawn();
    }

    /** The same plan, reporting the last failure wherever a step is being tried again. */
    public Plan explainedBy(Map<Step, Finding> failures) {
        Map<PciAddress, Decision> explained = new TreeMap<>(slots);
        explained.replaceAll((slot, decision) -> decision.explainedBy(failures));
        return new Plan(card.explainedBy(failures), explained);
    }

    private static int rank(Step step) {
        if (step instanceof Step.Create create) {
            return create.restores() ? 1 : 2;
        }
        return 0;
    }
}
