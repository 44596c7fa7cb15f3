package io.harvesterhci.vgpu.cluster.doctor.device;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.kube.convert.Reports;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Every PCI function, USB device and NIC that one reader can see, whether the add-on or pcidevices serves it. */
public final class ClusterDevices {
    /** The kinds that it reads beside the nodes' reports. It does without those that cannot be listed. */
    public static final List<Class<? extends HasMetadata>> KINDS = List.of(
            PCIDeviceClaim.class, USBDeviceClaim.class, PCIDevice.class, USBDevice.class, SRIOVNetworkDevice.class);

    private final ClusterSnapshot snapshot;
    private final DeviceHolders holders;
    private final DeviceFindings findings;
    private final List<HostDevice> all;

    public ClusterDevices(ClusterSnapshot snapshot, Audience reader) {
        this.snapshot = snapshot;
        holders = new DeviceHolders(snapshot);
        findings = new DeviceFindings(snapshot, reader);
        Map<String, Boolean> ours = new HashMap<>();
        all = DeviceObjects.allIn(snapshot.cluster()).stream()
                .sorted(comparing(DeviceObjects::node)
                        .thenComparing(DeviceObjects::kind)
                        .thenComparing(DeviceObjects::name))
                .map(objects ->
                        deviceOf(objects, ours.computeIfAbsent(objects.node(), snapshot.cluster()::servesPassthrough)))
                .toList();
    }

    public ClusterSnapshot snapshot() {
        return snapshot;
    }

    /** By node, kind and name. */
    public List<HostDevice> all() {
        return all;
    }

    public Stream<HostDevice> on(String node) {
        return all.stream().filter(device -> device.node().equals(node));
    }

    public Stream<ClusterFinding> findings() {
        return all.stream().flatMap(device -> device.finding().stream());
    }

    /** Why nothing would act on a claim on this node. Its next step is no whole sentence. */
    public Optional<ClusterFinding> whyNotServed(String node) {
        return findings.whyNotServed(node);
    }

    /** Which of the kinds the reader may not list. A cluster that lacks a kind has no such devices. */
    public Optional<String> whyIncomplete() {
        return snapshot.gapAmong(KINDS.stream()
                .filter(kind -> snapshot.has(kind, ClusterSnapshot.Gap.FORBIDDEN))
                .toList());
    }

    /** The other functions of its IOMMU group. Bridges have no object, and are in nobody's way. */
    public List<HostDevice> groupMatesOf(HostDevice device) {
        String group = device.hardware().iommuGroup();
        return on(device.node())
                .filter(other -> group != null && group.equals(other.hardware().iommuGroup()))
                .filter(other -> !other.name().equals(device.name()))
                .toList();
    }

    private HostDevice deviceOf(DeviceObjects objects, boolean isOurs) {
        Optional<Holder> holder = isOurs ? holders.asReported(objects) : holders.amongVms(objects);
        Optional<ClusterFinding> finding = findings.of(objects);
        return new HostDevice(objects, isOurs, stateOf(objects, isOurs, holder.isPresent(), finding), holder, finding);
    }

    private DeviceState stateOf(
            DeviceObjects objects, boolean isOurs, boolean isHeld, Optional<ClusterFinding> finding) {
        if (objects.claim().filter(HasMetadata::isMarkedForDeletion).isPresent()) {
            return DeviceState.RELEASING;
        }
        if (objects.isUnplugged()
                || finding.filter(found -> found.has(Reason.DEVICE_MISSING) || found.has(Reason.DEVICE_CHANGED))
                        .isPresent()) {
            return DeviceState.MISSING;
        }
        if (isHeld) {
            return DeviceState.HELD;
        }
        if (!objects.isClaimed()) {
            return stateOfUnclaimed(objects);
        }
        boolean isReady = isOurs
                ? objects.entry().filter(DeviceEntry::healthy).isPresent()
                : objects.isEnabled() && finding.isEmpty();
        if (isReady) {
            return DeviceState.CLAIMED;
        }
        return isProtected(objects) ? DeviceState.PROTECTED : DeviceState.PENDING;
    }

    private DeviceState stateOfUnclaimed(DeviceObjects objects) {
        if (isSharedGpu(objects) || !objects.vfs().isEmpty()) {
            return DeviceState.SHARED;
        }
        if (isProtected(objects)) {
            return DeviceState.PROTECTED;
        }
        return objects.nic().filter(nic -> nic.getSpec().numVFs() > 0).isPresent()
                ? DeviceState.PENDING
                : DeviceState.FREE;
    }

    /** It stays so until it has been switched off. */
    private boolean isSharedGpu(DeviceObjects objects) {
        ClusterCache cluster = snapshot.cluster();
        return cluster.gpus()
                        .get(objects.name())
                        .filter(gpu -> gpu.getSpec().enabled())
                        .isPresent()
                || cluster.gpusOn(objects.node()).stream()
                        .anyMatch(gpu -> objects.name().equals(gpu.name())
                                && (Reports.says(gpu, Reason.READY) || Reports.says(gpu, Reason.DISABLING)));
    }

    private static boolean isProtected(DeviceObjects objects) {
        return objects.entry().map(DeviceEntry::protection).isPresent();
    }
}
