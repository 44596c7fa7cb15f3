package io.harvesterhci.vgpu.cli.console;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.handover.Installation;
import io.harvesterhci.vgpu.cli.handover.Outline;
import io.harvesterhci.vgpu.cli.handover.TakeOverPlan;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans a take-over, starts it and follows it, as {@code vgpu take-over} does. */
record TakeOverActions(Connection connection) {
    /**
     * What the page asks.
     *
     * @param nodes none for all
     * @param agreed the changes that the user has seen. Null only asks for them
     * @param follows asks how far it has come
     */
    record Request(@Nullable List<String> nodes, @Nullable List<String> agreed, boolean follows) {}

    /**
     * A plan, or how far it has come.
     *
     * @param instructions what the user has to do, where the values are not the console's to write
     * @param awaited null until it has been started, and empty once it is done
     * @param faults what the add-on cannot serve on those nodes
     */
    record Outcome(
            Outline outline,
            @Nullable String instructions,
            @Nullable List<String> awaited,
            List<String> faults) {}

    /** Writes only if the plan is still the one that the user has seen. */
    Outcome handle(Request request) throws IOException {
        Installation now = Installation.read(connection);
        TakeOverPlan plan = TakeOverPlan.of(connection, now, requireNonNullElse(request.nodes(), List.of()));
        Optional<String> instructions = plan.edit().instructions();
        if (request.follows()) {
            return progressOf(plan, now);
        }
        if (!plan.outline().changes().equals(request.agreed())
                || !plan.outline().refusals().isEmpty()
                || instructions.isPresent()) {
            return new Outcome(plan.outline(), instructions.orElse(null), null, List.of());
        }
        plan.edit().write(connection);
        return progressOf(plan, now);
    }

    private static Outcome progressOf(TakeOverPlan plan, Installation now) throws IOException {
        List<String> awaited = plan.awaitedAfterEdit(now);
        return new Outcome(plan.outline(), null, awaited, awaited.isEmpty() ? plan.faultsIn(now) : List.of());
    }
}
