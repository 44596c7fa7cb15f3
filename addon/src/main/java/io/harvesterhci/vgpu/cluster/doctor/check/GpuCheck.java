package io.harvesterhci.vgpu.cluster.doctor.check;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.stream.Stream;

/** Checks that there is a GPU to share, and that each GPU object stands for one. */
final class GpuCheck {

    private GpuCheck() {}

    static Stream<ClusterFinding> anyGpu(ClusterCache cluster, Audience reader) {
        // A cluster may have the add-on for passthrough alone.
        return cluster.reportedGpus().anyMatch(gpu -> gpu.name() != null || KernelDrivers.isPassthrough(gpu.driver()))
                        || cluster.reports().list().stream().anyMatch(Reports::hasPassthrough)
                ? Stream.empty()
                : Stream.of(ChainLink.GPUS.fault(
                        "Cluster",
                        Reason.NO_GPUS.code(),
                        "No agent reports a GPU that can be shared.",
                        "Check agent.hostRoot. The GPUs that were found are in "
                                + reader.choose("kubectl vgpu status", "the overview.")));
    }

    /** An object that stands for no GPU is in no report. */
    static Stream<ClusterFinding> strayObjects(ClusterCache cluster) {
        Stream<SRIOVGPUDevice> gpus = cluster.gpus()
                .sortedByName()
                .filter(gpu -> Names.addressOf(requireNonNullElse(gpu.getSpec().nodeName(), ""), Metadata.nameOf(gpu))
                                .isEmpty()
                        && cluster.reportedGpus()
                                .noneMatch(entry -> Metadata.nameOf(gpu).equals(entry.name())));
        Stream<MigConfiguration> layouts = cluster.layouts()
                .sortedByName()
                .filter(layout -> layout.getSpec().enabled()
                        && cluster.gpus().get(Metadata.nameOf(layout)).isEmpty());
        return Stream.<HasMetadata>concat(gpus, layouts)
                .map(object -> ChainLink.GPUS.fault(
                        object.getKind() + " " + Metadata.nameOf(object),
                        Reason.INVALID_SPEC.code(),
                        "Its name is that of no GPU, so it has no effect.",
                        "Edit the object that is named after the GPU, and run kubectl delete " + object.getPlural()
                                + " " + Metadata.nameOf(object)));
    }
}
