package io.harvesterhci.vgpu.manager.pool;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import io.harvesterhci.vgpu.core.pool.plan.PoolGpuPlan;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.kube.reconcile.WriteThroughStore;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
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

    private final WriteThroughStore<SRIOVGPUDevice> gpus;
    private final WriteThroughStore<VGPUDevice> slots;
    private final WriteThroughStore<MigConfiguration> layouts;

    /** By GPU. One that has a refusal gets no later writes, since their order matters. */
    private final Map<String, Refusal> refusals = new HashMap<>();

    private int writesLeft;

    SpecWriter(Store<SRIOVGPUDevice> gpus, Store<VGPUDevice> slots, Store<MigConfiguration> layouts) {
        this.gpus = new WriteThroughStore<>(gpus);
        this.slots = new WriteThroughStore<>(slots);
        this.layouts = new WriteThroughStore<>(layouts);
    }

    /** The cluster with our writes in it, held as it is now, so that a write can name the version that it rests on. */
    ClusterCache over(ClusterCache cluster) {
        Stream.of(gpus, slots, layouts).forEach(WriteThroughStore::prune);
        return cluster.with(Store.of(gpus.list()), Store.of(slots.list()), Store.of(layouts.list()))
                .withPools(Store.of(cluster.pools().pools().list()));
    }

    /** The GPUs on which VMs are to get vGPUs go first. */
    void write(ManagerPass pass, ClusterCache planned, List<PoolGpuPlan> plans) {
        writesLeft = WRITES_PER_PASS;
        refusals.keySet()
                .retainAll(plans.stream().map(plan -> plan.gpu().name()).collect(toSet()));
        List<PoolGpuPlan> ordered = plans.stream()
                .sorted(comparing(plan -> plan.creations().stream().noneMatch(creation -> creation.madeFor() != null)))
                .toList();
        for (PoolGpuPlan plan : ordered) {
            Refusal last = refusals.get(plan.gpu().name());
            if (writesLeft <= 0) {
                pass.comeBackIn(Duration.ZERO);
            } else if ((last == null || plan.isEmpty() || pass.reached(last.retryAt()))
                    && writeGpu(pass, planned, plan)) {
                refusals.remove(plan.gpu().name());
            }
        }
    }

    /** Why the API server keeps refusing what one of these GPUs needs. */
    Optional<Finding> refusalAmong(List<PoolGpuPlan> plans) {
        return plans.stream()
                .flatMap(plan -> Stream.ofNullable(refusals.get(plan.gpu().name())))
                .filter(Refusal::repeated)
                .findFirst()
                .map(refusal -> Reason.WRITE_REFUSED.because(refusal.words() + ". Trying again."));
    }

    private boolean writeGpu(ManagerPass pass, ClusterCache planned, PoolGpuPlan plan) {
        String gpu = plan.gpu().name();
        BiPredicate<PoolSlot, Function<VGPUDevice, ObjectNode>> editSlot =
                (poolSlot, change) -> planned.slots().get(poolSlot.name()).stream()
                        .allMatch(slot -> edit(pass, gpu, slots, slot, change.apply(slot)));
        return planned.gpus().get(gpu).stream()
                        .allMatch(object -> edit(pass, gpu, gpus, object, SpecPatches.ofGpu(plan)))
                && plan.removals().stream()
                        .allMatch(poolSlot -> editSlot.test(poolSlot, slot -> SpecPatches.toRemove()))
                && planned.layouts().get(gpu).stream()
                        .allMatch(layout -> edit(pass, gpu, layouts, layout, SpecPatches.ofLayout(plan)))
                && plan.creations().stream()
                        .allMatch(creation ->
                                editSlot.test(creation.slot(), slot -> SpecPatches.toCreate(plan, creation)))
                && plan.untouched().stream()
                        .allMatch(poolSlot ->
                                editSlot.test(poolSlot, slot -> SpecPatches.ofMarks(slot, poolSlot, plan, pass.now())));
    }

    /** Says whether the object is now as the patch has it. */
    private <T extends HasMetadata> boolean edit(
            ManagerPass pass, String gpu, WriteThroughStore<T> store, T object, ObjectNode patch) {
        if (patch.isEmpty()) {
            return true;
        }
        writesLeft--;
        patch.withObject("/metadata")
                .put("resourceVersion", object.getMetadata().getResourceVersion());
        String what = "edit " + object.getKind() + " " + Metadata.nameOf(object);
        Optional<T> written = pass.write(what, api -> {
            try {
                return api.patch(object, patch);
            } catch (KubernetesClientException e) {
                if (ReconcilePass.isRefusal(e)) {
                    String words = "Could not " + what + ": " + ReconcilePass.describe(e);
                    refusals.put(
                            gpu, new Refusal(words, pass.now().plus(REST_AFTER_REFUSAL), refusals.containsKey(gpu)));
                }
                throw e;
            }
        });
        written.ifPresent(after -> store.note(object, after));
        return written.isPresent();
    }
}
