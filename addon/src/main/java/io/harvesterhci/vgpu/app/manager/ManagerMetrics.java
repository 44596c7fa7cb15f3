package io.harvesterhci.vgpu.app.manager;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.app.service.Metrics;
import io.harvesterhci.vgpu.app.service.Metrics.Samples;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.capacity.TypeCapacity;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.status.Overview;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.convert.VgpuLoss;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.manager.Manager;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The metrics of the cluster. Only the leader has its gauges, so that a sum counts nothing twice. */
public record ManagerMetrics(Metrics metrics, ClusterCache cluster, BooleanSupplier leading) {
    /** Prometheus has a label "namespace" of its own, for the pod that it scrapes. */
    private static final String NAMESPACE = "vm_namespace";

    public void register(Manager manager, InstantSource clock) {
        metrics.gauge(
                "vgpu_manager_leader",
                "1 on the manager that leads.",
                List.of(),
                out -> out.add(leading.getAsBoolean() ? 1 : 0));
        gauge("vgpu_cluster_vgpus", "The vGPUs of each type, as in its VGPUCapacity.", this::vgpus, "type", "state");
        gauge("vgpu_namespace_vgpus", "The vGPUs that a namespace's VMs and pods hold.", this::use, NAMESPACE, "type");
        gauge("vgpu_waiting_vms", "The VMs that wait for a type.", this::waiting, "type");
        gauge("vgpu_pool_ready", "1 while a pool's GPUs have its layout.", this::pools, "pool");
        gauge(
                "vgpu_device_fault",
                "1 for each passed-through device or NIC that has a fault.",
                this::deviceFaults,
                "device",
                "reason");
        counter("vgpu_evictions_total", "The reclaimed VMs that were stopped.", manager::evictionsByNamespace);
        counter(
                "vgpu_losses_total",
                "The VMs that have lost a vGPU, or whose GPU has failed.",
                manager::lossesByNamespace);
        // An alert on the counter would miss its first step, and all of a manager that has just started.
        Consumer<Samples> lost = out -> losses(out, manager.unnotedLosses(), clock.instant());
        gauge("vgpu_vm_lost", "1 for each VM that has lost a vGPU in the last hour.", lost, NAMESPACE, "vm", "reason");
    }

    private void gauge(String name, String help, Consumer<Samples> source, String... labels) {
        metrics.gauge(name, help, List.of(labels), out -> {
            if (leading.getAsBoolean()) {
                source.accept(out);
            }
        });
    }

    private void counter(String name, String help, Supplier<Map<String, Long>> byNamespace) {
        Consumer<Samples> source =
                out -> byNamespace.get().forEach((namespace, count) -> out.add(count.doubleValue(), namespace));
        metrics.counter(name, help, List.of(NAMESPACE), source);
    }

    private void losses(Samples out, Map<ObjectName, VgpuLoss> unnoted, Instant now) {
        Map<ObjectName, VgpuLoss> losses = new HashMap<>();
        Stream.<HasMetadata>concat(cluster.vms().list().stream(), cluster.instances().list().stream())
                .forEach(vm -> VgpuLoss.shownOn(vm, now).ifPresent(loss -> losses.put(ObjectName.of(vm), loss)));
        losses.putAll(unnoted);
        losses.forEach((vm, loss) -> out.add(1, vm.namespace(), vm.name(), loss.reason()));
    }

    private void vgpus(Samples out) {
        TypeCapacity.statusesIn(cluster).forEach(status -> {
            var counts = status.vgpus();
            out.add(counts.used(), status.type(), "used");
            out.add(counts.free(), status.type(), "free");
            out.add(counts.total() - counts.used() - counts.free(), status.type(), "unavailable");
            out.add(counts.creatable(), status.type(), "creatable");
        });
    }

    private void use(Samples out) {
        for (HeldVgpu held : HeldVgpu.allIn(cluster)) {
            out.add(1, held.holder().namespace(), Reports.typeOf(held.vgpu()).toString());
        }
    }

    /** The list of VMs is cut short on a large cluster. Each vGPU that is left over counts as one more. */
    private void waiting(Samples out) {
        TypeCapacity.statusesIn(cluster).forEach(status -> {
            List<VGPUCapacity.Waiter> vms = status.waiting();
            int listed = vms.stream().mapToInt(VGPUCapacity.Waiter::count).sum();
            out.add(vms.size() + Math.max(0, status.vgpus().waiting() - listed), status.type());
        });
    }

    /** The doctor's own findings, since no agent tells of a claim that nothing acts on. */
    private void deviceFaults(Samples out) {
        ClusterSnapshot snapshot =
                new ClusterSnapshot(cluster, Map.of(), Optional.empty(), List.of(), Optional.empty());
        for (HostDevice device : new ClusterDevices(snapshot, Audience.COMMAND_LINE).all()) {
            device.finding()
                    .filter(finding -> finding.severity() == ClusterFinding.Severity.FAULT)
                    .ifPresent(fault -> out.add(1, device.name(), fault.reason()));
        }
    }

    private void pools(Samples out) {
        Overview.poolsIn(cluster)
                .forEach(pool -> out.add(Reason.READY.code().equals(pool.reason()) ? 1 : 0, pool.name()));
    }
}
