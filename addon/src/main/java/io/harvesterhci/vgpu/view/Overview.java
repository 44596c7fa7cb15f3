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
        List<Problem> problems) {
    /** One node. While it is down, its cards are as its agent last saw them. */
    public record NodePicture(String name, @Nullable String role, boolean down, List<CardPicture> gpus) {}

    /** One pool. It has no reason until the manager has seen it. */
    public record PoolPicture(
            String name,
            int gpuCount,
            int readyGpuCount,
            List<String> fixed,
            List<String> onDemand,
            @Nullable String reason,
            @Nullable String message) {}

    /** A VM without its vGPUs. With a node, they are being made there. */
    public record WaitingVm(
            String namespace,
            String name,
            String type,
            int count,
            @Nullable String node,
            String message) {}

    public static Overview of(Fleet fleet) {
        return new Overview(
                sorted(fleet.reports())
                        .filter(report -> !report.reportedGpus().isEmpty())
                        .map(report -> nodeOf(fleet, report))
                        .toList(),
                Capacity.inUse(fleet),
                poolsIn(fleet),
                waitingIn(fleet),
                Problems.in(fleet));
    }

    public static List<PoolPicture> poolsIn(Fleet fleet) {
        return sorted(fleet.pooling().pools()).map(Overview::poolOf).toList();
    }

    static List<WaitingVm> waitingIn(Fleet fleet) {
        return Capacity.statusesIn(fleet)
                .flatMap(status -> status.waiting().stream()
                        .map(vm -> new WaitingVm(
                                vm.namespace(),
                                vm.name(),
                                status.type(),
                                vm.count(),
                                vm.node(),
                                requireNonNullElse(vm.message(), ""))))
                .toList();
    }

    static <T extends HasMetadata> Stream<T> sorted(Store<T> objects) {
        return objects.list().stream().sorted(comparing(Metadata::nameOf));
    }

    private static NodePicture nodeOf(Fleet fleet, VGPUNode report) {
        String name = Metadata.nameOf(report);
        return new NodePicture(
                name,
                report.getStatus().role(),
                Problems.isDown(fleet, name),
                report.reportedGpus().stream()
                        .map(gpu -> CardPicture.of(
                                gpu, Optional.ofNullable(gpu.name()).flatMap(fleet.gpus()::get)))
                        .toList());
    }

    private static PoolPicture poolOf(VGPUPool pool) {
        Optional<VGPUPool.Status> status = Optional.ofNullable(pool.getStatus());
        Optional<Condition> ready = status.flatMap(HasConditions::ready);
        return new PoolPicture(
                Metadata.nameOf(pool),
                status.map(VGPUPool.Status::gpuCount).orElse(0),
                status.map(VGPUPool.Status::readyGpuCount).orElse(0),
                pool.getSpec().vgpus().stream()
                        .map(fixed -> fixed.count() + " x " + fixed.type())
                        .toList(),
                Optional.ofNullable(pool.getSpec().onDemand())
                        .map(VGPUPool.OnDemand::types)
                        .orElse(List.of()),
                ready.map(Condition::getReason).orElse(null),
                ready.map(Condition::getMessage).orElse(null));
    }
}
