package io.harvesterhci.vgpu.cli.console;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cli.client.SnapshotWatcher;
import io.harvesterhci.vgpu.cluster.doctor.check.Findings;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation;
import io.harvesterhci.vgpu.cluster.status.DeviceOverview;
import io.harvesterhci.vgpu.cluster.status.Overview;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What the page shows. A request for it waits until that differs from what the page has. */
final class StateFeed implements AutoCloseable {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(20);

    /** A busy cluster changes many times a second, and each refresh reads all of it. */
    private static final Duration REFRESH_INTERVAL = Duration.ofMillis(300);

    /**
     * The cluster as the page shows it.
     *
     * @param lost why the cluster cannot be reached; the rest is then as it was last seen
     * @param hidden why there is no overview
     * @param vmsHidden why there are no VMs
     * @param companions the nodes that pcidevices still has
     */
    record State(
            String cluster,
            boolean loading,
            @Nullable String lost,
            boolean readOnly,
            @Nullable String hidden,
            Overview overview,
            @Nullable String vmsHidden,
            List<Vm> vms,
            Devices devices,
            List<String> companions) {}

    /**
     * The devices that a person would pass through.
     *
     * @param leftOut how many are parts of a chipset or hubs
     * @param incomplete what the user may not list
     */
    record Devices(
            List<DeviceOverview> listed,
            int leftOut,
            @Nullable String incomplete) {
        static Devices of(ClusterDevices devices) {
            List<DeviceOverview> listed = DeviceOverview.of(devices, HostDevice::isNotable);
            return new Devices(
                    listed,
                    devices.all().size() - listed.size(),
                    devices.whyIncomplete().orElse(null));
        }
    }

    record Vm(
            String namespace, String name, @Nullable String status, List<String> devices, VmExplanation explanation) {}

    record Version(String version, State state) {}

    private final Connection connection;
    private final SnapshotWatcher watcher;
    private final AtomicBoolean changed = new AtomicBoolean();
    private @Nullable Boolean readOnly;
    private @Nullable Version latest;
    private long versions;

    StateFeed(Connection connection) {
        this.connection = connection;
        watcher = new SnapshotWatcher(connection, () -> changed.set(true));
        watcher.start();
    }

    Version after(String known) throws InterruptedException {
        long end = System.nanoTime() + LONGEST_WAIT.toNanos();
        Version now = current();
        while (now.version().equals(known) && end - System.nanoTime() > 0) {
            Thread.sleep(REFRESH_INTERVAL.toMillis());
            now = current();
        }
        return now;
    }

    @Override
    public void close() {
        watcher.close();
    }

    private synchronized Version current() {
        if (changed.getAndSet(false) || latest == null) {
            State state = readState();
            if (latest == null || !latest.state().equals(state)) {
                latest = new Version(String.valueOf(++versions), state);
            }
        }
        return latest;
    }

    private State readState() {
        boolean loading = !watcher.isStarted();
        ClusterSnapshot snapshot = watcher.snapshot();
        Findings findings = new Findings(snapshot, Audience.CONSOLE, Instant.now());
        Map<ObjectName, VirtualMachineInstance> instances =
                snapshot.cluster().instances().byName();
        return new State(
                connection.name(),
                loading,
                watcher.whyLost().orElse(null),
                !loading && isReadOnly(),
                snapshot.gapAmong(SnapshotLoader.OVERVIEW).orElse(null),
                Overview.of(findings),
                snapshot.gapAmong(List.of(VirtualMachine.class)).orElse(null),
                snapshot.cluster().vms().list().stream()
                        .map(vm -> new Vm(
                                vm.getMetadata().getNamespace(),
                                Metadata.nameOf(vm),
                                vm.getStatus() == null ? null : vm.getStatus().getPrintableStatus(),
                                devicesOf(vm, instances),
                                findings.explain(ObjectName.of(vm)).orElseThrow()))
                        .sorted(comparing(Vm::namespace).thenComparing(Vm::name))
                        .toList(),
                Devices.of(findings.devices()),
                snapshot.cluster()
                        .reports()
                        .sortedByName()
                        .map(Metadata::nameOf)
                        .filter(node -> snapshot.cluster().ownershipOf(node).isCompanion())
                        .toList());
    }

    /** An instancetype's devices show only in the instance, so a stopped VM can only name its instancetype. */
    private static List<String> devicesOf(VirtualMachine vm, Map<ObjectName, VirtualMachineInstance> instances) {
        if (vm.getSpec() == null || vm.getSpec().getInstancetype() == null) {
            return DeviceRequests.of(vm);
        }
        VirtualMachineInstance instance = instances.get(ObjectName.of(vm));
        if (instance != null) {
            return DeviceRequests.of(instance);
        }
        List<String> devices = new ArrayList<>(DeviceRequests.of(vm));
        devices.add("what instancetype " + vm.getSpec().getInstancetype().getName() + " has");
        return devices;
    }

    /** Only a hint for the page's header. Each form asks for itself. */
    private boolean isReadOnly() {
        if (readOnly == null && watcher.whyLost().isEmpty()) {
            try {
                String group = HasMetadata.getGroup(VGPUDevice.class);
                String plural = HasMetadata.getPlural(VGPUDevice.class);
                readOnly = !connection.may("update", group, plural, new ObjectName("", ""));
            } catch (IOException e) {
                return false;
            }
        }
        return Boolean.TRUE.equals(readOnly);
    }
}
