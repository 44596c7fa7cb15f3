package io.harvesterhci.vgpu.manager.pool;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.OwnWrites;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.pool.CardPlan;
import io.harvesterhci.vgpu.model.pool.Place;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;

/** Writes what the plans say into the specs. Each write names the version that it was planned on. */
final class SpecWriter {
    /** A pool on a large cluster is written in parts, so that no VM waits for all of it. */
    private static final int WRITES_PER_PASS = 200;

    private static final Duration REST_AFTER_REFUSAL = Duration.ofSeconds(5);

    /** The first refusal of a write often comes from another controller's stale view, and is not reported. */
    private record Refusal(String words, Instant retryAt, boolean repeated) {}

    private final ApiWriter writer;
    private final OwnWrites<SRIOVGPUDevice> gpus;
    private final OwnWrites<VGPUDevice> slots;
    private final OwnWrites<MigConfiguration> layouts;

    /** By card. One that has a refusal gets no later writes, since their order matters. */
    private final Map<String, Refusal> refusals = new HashMap<>();

    private int writesLeft;

    SpecWriter(Fleet fleet, ApiWriter writer) {
        this.writer = writer;
        gpus = new OwnWrites<>(fleet.gpus());
        slots = new OwnWrites<>(fleet.slots());
        layouts = new OwnWrites<>(fleet.layouts());
    }

    /** The fleet, with our writes in it. */
    Fleet over(Fleet fleet) {
        Stream.of(gpus, slots, layouts).forEach(OwnWrites::prune);
        return fleet.with(gpus, slots, layouts);
    }

    /** The cards on which VMs are to get vGPUs go first. */
    void write(Pass pass, Fleet planned, List<CardPlan> plans) {
        writesLeft = WRITES_PER_PASS;
        refusals.keySet()
                .retainAll(plans.stream().map(plan -> plan.card().name()).collect(toSet()));
        List<CardPlan> ordered = plans.stream()
                .sorted(comparing(plan -> plan.creations().stream().noneMatch(creation -> creation.madeFor() != null)))
                .toList();
        for (CardPlan plan : ordered) {
            Refusal last = refusals.get(plan.card().name());
            if (writesLeft <= 0) {
                pass.comeBackIn(Duration.ZERO);
            } else if ((last == null || plan.isEmpty() || pass.reached(last.retryAt()))
                    && writeCard(pass, planned, plan)) {
                refusals.remove(plan.card().name());
            }
        }
    }

    /** Why the API server keeps refusing what one of these cards needs. */
    Optional<Finding> refusalAmong(List<CardPlan> plans) {
        return plans.stream()
                .flatMap(plan -> Stream.ofNullable(refusals.get(plan.card().name())))
                .filter(Refusal::repeated)
                .findFirst()
                .map(refusal -> Reason.WRITE_REFUSED.because(refusal.words() + ". Trying again."));
    }

    private boolean writeCard(Pass pass, Fleet planned, CardPlan plan) {
        String card = plan.card().name();
        BiPredicate<Place, Function<VGPUDevice, ObjectNode>> editSlot = (place, change) -> planned.slots()
                .get(place.name())
                .map(slot -> edit(pass, card, slots, slot, change.apply(slot)))
                .orElse(true);
        return edit(pass, card, gpus, planned.gpus().get(card).orElseThrow(), SpecPatches.ofGpu(plan))
                && plan.removals().stream().allMatch(place -> editSlot.test(place, slot -> SpecPatches.toRemove()))
                && planned.layouts()
                        .get(card)
                        .map(layout -> edit(pass, card, layouts, layout, SpecPatches.ofLayout(plan)))
                        .orElse(true)
                && plan.creations().stream()
                        .allMatch(creation ->
                                editSlot.test(creation.place(), slot -> SpecPatches.toCreate(plan, creation)))
                && plan.untouched().stream()
                        .allMatch(place ->
                                editSlot.test(place, slot -> SpecPatches.ofMarks(slot, place, plan, pass.now())));
    }

    /** Says whether the object is now as the patch has it. */
    private <T extends HasMetadata> boolean edit(
            Pass pass, String card, OwnWrites<T> store, T object, ObjectNode patch) {
        if (patch.isEmpty()) {
            return true;
        }
        writesLeft--;
        patch.withObject("/metadata")
                .put("resourceVersion", object.getMetadata().getResourceVersion());
        String what = "edit " + object.getKind() + " " + Metadata.nameOf(object);
        Optional<T> written = pass.attempt(what, () -> {
            try {
                return writer.patch(object, patch);
            } catch (KubernetesClientException e) {
                if (Pass.isRefusal(e)) {
                    refusals.put(
                            card,
                            new Refusal(
                                    "Could not " + what + ": " + Pass.describe(e),
                                    pass.now().plus(REST_AFTER_REFUSAL),
                                    refusals.containsKey(card)));
                }
                throw e;
            }
        });
        written.ifPresent(after -> store.note(object, after));
        return written.isPresent();
    }
}
