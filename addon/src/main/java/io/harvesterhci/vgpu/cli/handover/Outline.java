package io.harvesterhci.vgpu.cli.handover;

import java.util.ArrayList;
import java.util.List;

/**
 * What a person reads before agreeing, as sentences.
 *
 * @param changes none if all is as it was asked to be
 * @param refusals each with its way out. Nothing may be written while there is one
 */
public record Outline(List<String> changes, List<String> notes, List<String> refusals) {
    /** One that its maker fills. */
    public static Outline empty() {
        return new Outline(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    public void addAll(Outline other) {
        changes.addAll(other.changes);
        notes.addAll(other.notes);
        refusals.addAll(other.refusals);
    }
}
