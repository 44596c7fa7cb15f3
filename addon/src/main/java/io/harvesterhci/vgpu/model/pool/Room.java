package io.harvesterhci.vgpu.model.pool;

import io.harvesterhci.vgpu.model.DriverReport;
import io.harvesterhci.vgpu.model.Fit;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.MigFilling;
import io.harvesterhci.vgpu.model.MigInstance;
import io.harvesterhci.vgpu.model.MigLayout;
import io.harvesterhci.vgpu.model.MigSolver;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.Vgpu;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What more a card takes, beside the vGPUs that stay and those that are on their way. */
public final class Room {
    private final Fit fit;
    private final List<String> coming;
    private final int vacancies;

    /** Whether the GPU instances are ours to cut as they are needed. */
    private final boolean cutsInstances;

    Room(Fit hardware, List<Vgpu> staying, List<String> awaited, int vacancies, boolean pooled) {
        this.fit = new Fit(hardware.card(), hardware.types(), hardware.slotCount(), staying);
        this.vacancies = vacancies;
        this.cutsInstances = pooled && hardware.card().mode() == GpuMode.MIG;
        this.coming = order(awaited);
    }

    /** How many more of a type fit, if nothing else is added. */
    int count(String type) {
        return cutsInstances
                ? admit(Collections.nCopies(vacancies, type)).size()
                : Math.min(vacancies, fit.after(regular(coming)).room(Reclaimed.regular(type)));
    }

    boolean takes(List<String> types) {
        return admit(types).size() == types.size();
    }

    /** As many of the types as fit, in the order in which to create them. Earlier ones win. */
    List<String> admit(List<String> types) {
        List<String> order = new ArrayList<>(
                order(Stream.concat(coming.stream(), types.stream()).toList()));
        coming.forEach(order::remove);
        return order.subList(0, Math.min(order.size(), vacancies));
    }

    /** The awaited types that do fit. */
    List<String> coming() {
        return coming;
    }

    /** The GPU instances that all of its vGPUs need. */
    MigLayout instances() {
        return instancesWith(regular(coming));
    }

    /** The card does not know which of its vGPUs are reclaimed. Where it takes only some of a type, the earlier win. */
    private List<String> order(List<String> names) {
        List<String> left = new ArrayList<>(names);
        List<String> leftOnCard = new ArrayList<>(regular(names));
        List<String> order = new ArrayList<>();
        for (String type : orderOnCard(List.copyOf(leftOnCard))) {
            int first = leftOnCard.indexOf(type);
            leftOnCard.remove(first);
            order.add(left.remove(first));
        }
        return order;
    }

    private static List<String> regular(List<String> names) {
        return names.stream().map(Reclaimed::regular).toList();
    }

    private List<String> orderOnCard(List<String> types) {
        if (!cutsInstances) {
            return fit.order(types);
        }
        DriverReport card = fit.card();
        List<MigInstance> busy = card.instances().stream()
                .filter(instance -> fit.vgpus().stream().anyMatch(vgpu -> card.mayHold(instance, vgpu)))
                .toList();
        MigSolver solver = new MigSolver(card.profiles());
        List<String> order = new ArrayList<>();
        for (String type : types) {
            order.add(type);
            if (card.layoutFor(List.of(type)).counts().isEmpty()
                    || solver.solve(instancesWith(order), busy, Set.copyOf(busy))
                            .isEmpty()) {
                order.remove(order.size() - 1);
            }
        }
        return order;
    }

    private MigLayout instancesWith(List<String> types) {
        return MigFilling.layoutFor(fit.card(), fit.vgpus(), types);
    }
}
