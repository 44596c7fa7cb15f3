package io.harvesterhci.vgpu.cluster.doctor.device;

import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.util.Optional;

/**
 * A PCI function, USB device or NIC, as one reader sees it.
 *
 * @param isOurs the add-on does its node's passthrough
 * @param holder empty also while it is used by someone whom the agent cannot name
 */
public record HostDevice(
        DeviceObjects objects,
        boolean isOurs,
        DeviceState state,
        Optional<Holder> holder,
        Optional<ClusterFinding> finding) {
    public String name() {
        return objects.name();
    }

    public String node() {
        return objects.node();
    }

    public Hardware hardware() {
        return objects.hardware();
    }

    /** The kind is one of {@link DeviceEntry}'s. */
    public boolean is(String kind) {
        return objects.kind().equals(kind);
    }

    public boolean has(Reason reason) {
        return finding.filter(found -> found.has(reason)).isPresent();
    }

    public boolean isClaimed() {
        return objects.isClaimed();
    }

    /** Whether a VM has it or could have it. */
    public boolean isServed() {
        return isClaimed() && (state == DeviceState.CLAIMED || state == DeviceState.HELD);
    }

    /** Why the host cannot give it away. */
    public Optional<String> protection() {
        return objects.entry().map(DeviceEntry::protection);
    }

    /** What a VM asks for. A device has none until it is claimed, since a claim may give it another. */
    public Optional<String> deviceName() {
        return isClaimed() ? objects.resource() : Optional.empty();
    }

    /** The resource that it shares, or would share, with the others of its model. */
    public Optional<String> pooledName() {
        return objects.object()
                .flatMap(object -> Metadata.annotation(object, Keys.POOLED_RESOURCE_ANNOTATION))
                .or(() -> Optional.ofNullable(hardware().resourceName()));
    }

    /** The resource that it has, or would have, to itself. */
    public Optional<String> ownName() {
        return pooledName().map(pooled -> is(DeviceEntry.PCI) ? PassthroughNames.pinned(pooled, name()) : pooled);
    }

    /** Whether a VM that asks for it may get another of its model. */
    public boolean isPooled() {
        return is(DeviceEntry.PCI)
                && isServed()
                && objects.object().stream()
                        .anyMatch(object -> Metadata.annotation(object, Keys.OVERRIDE_RESOURCE_ANNOTATION)
                                .isEmpty());
    }

    /** Who uses it, in words. A NIC is not held itself. */
    public Optional<String> usedBy() {
        return holder.map(Holder::toString)
                .or(() -> objects.entry()
                        .filter(entry -> !is(DeviceEntry.NIC) && entry.used() && entry.holder() == null)
                        .map(entry -> "an unknown holder"));
    }

    public boolean isHeldBy(ObjectName vm) {
        return holder.filter(found ->
                        vm.namespace().equals(found.namespace()) && vm.name().equals(found.vm()))
                .isPresent();
    }

    /** Whether a person would look for it among a server's two hundred functions. */
    public boolean isNotable() {
        return isClaimed() || usedBy().isPresent() || !hardware().isPlumbing();
    }
}
