package io.harvesterhci.vgpu.view;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.manager.Fleet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every GPU of the cluster, what is left, who waits, and what is wrong. Nodes without a GPU are left out. */
public record Overview(
        List<NodePicture> nodes,
        List<Capacity> types,
        List<PoolPicture> pools,
        List<WaitingVm> waiting,
        List<Problem> problems,
        List<Problem> notes,
        List<String> unchecked) {
    /** One node. While it is stale, its cards are as its agent last saw them. */
    public record NodePicture(
            String name,
            @Nullable String role,
            boolean down,
            @Nullable Problem stale,
            List<CardPicture> gpus) {}

    /** One pool. It has no reason until the manager has seen it. */
    public record PoolPicture(
            String name,
            int gpuCount,
            int readyGpuCount,
            List<String> fixed,
            List<String> onDemand,
            @Nullable String reason,
            @Nullable String message,
            List<String> spares,
            List<String> sparesOnDemand,
            List<VGPUPool.Problem> problems,
            List<String> warnings) {}

    public static Overview of(Findings findings) {
        Fleet fleet = findings.sight().fleet();
        return new Overview(
                sorted(fleet.reports())
                        .filter(report -> !report.reportedGpus().isEmpty())
                        .map(report -> nodeOf(findings.sight(), report))
                        .toList(),
                Capacity.inUse(fleet),
                poolsIn(fleet),
                findings.waiting(),
                findings.problems(),
                findings.notes(),
                findings.unchecked());
    }

    public static List<PoolPicture> poolsIn(Fleet fleet) {
        return sorted(fleet.pooling().pools()).map(Overview::poolOf).toList();
    }

    static <T extends HasMetadata> Stream<T> sorted(Store<T> objects) {
        return objects.list().stream().sorted(comparing(Metadata::nameOf));
    }

    private static NodePicture nodeOf(Sight sight, VGPUNode report) {
        Fleet fleet = sight.fleet();
        String name = Metadata.nameOf(report);
        Optional<Problem> stale = sight.whyStale(name);
        return new NodePicture(
                name,
                report.getStatus().role(),
                Problems.isDown(fleet, name),
                stale.orElse(null),
                report.reportedGpus().stream()
                        .map(gpu -> CardPicture.of(
                                gpu, Optional.ofNullable(gpu.name()).flatMap(fleet.gpus()::get), stale))
                        .toList());
    }

    private static PoolPicture poolOf(VGPUPool pool) {
        Optional<VGPUPool.Status> status = Optional.ofNullable(pool.getStatus());
        Optional<Condition> ready = status.flatMap(HasConditions::ready);
        VGPUPool.Spares spares = requireNonNullElse(pool.getSpec().reclaimed(), new VGPUPool.Spares(List.of(), null));
        return new PoolPicture(
                Metadata.nameOf(pool),
                status.map(VGPUPool.Status::gpuCount).orElse(0),
                status.map(VGPUPool.Status::readyGpuCount).orElse(0),
                inWords(pool.getSpec().vgpus()),
                typesOf(pool.getSpec().onDemand()),
                ready.map(Condition::getReason).orElse(null),
                ready.map(Condition::getMessage).orElse(null),
                inWords(spares.vgpus()),
                typesOf(spares.onDemand()),
                status.map(VGPUPool.Status::problems).orElse(List.of()),
                status.map(VGPUPool.Status::warnings).orElse(List.of()));
    }

    private static List<String> inWords(List<VGPUPool.Fixed> vgpus) {
        return vgpus.stream().map(fixed -> fixed.count() + " x " + fixed.type()).toList();
    }

    private static List<String> typesOf(VGPUPool.@Nullable OnDemand onDemand) {
        return onDemand == null ? List.of() : onDemand.types();
    }
}
