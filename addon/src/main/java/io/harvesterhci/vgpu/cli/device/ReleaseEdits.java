package io.harvesterhci.vgpu.cli.device;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.DeviceState;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Plans giving devices back to the host. Their IOMMU groups go with them, since no VM can open a part of one.
 *
 * @param whenIdle a held device goes once its VM has stopped, and is not refused
 */
public record ReleaseEdits(ClusterDevices devices, Audience reader, boolean whenIdle) {
    public DeviceEdit plan(List<HostDevice> named) throws IOException {
        DeviceEdit edit = new DeviceEdit();
        Set<HostDevice> all = new LinkedHashSet<>(named);
        for (HostDevice device : named) {
            // Only a function that leaves vfio-pci spoils its group.
            boolean isBound =
                    KernelDrivers.isPassthrough(device.hardware().driver()) && device.state() != DeviceState.MISSING;
            for (HostDevice mate : devices.groupMatesOf(device)) {
                if (device.isClaimed() && isBound && mate.isClaimed() && all.add(mate)) {
                    edit.note(mate.name() + " is in the IOMMU group of " + device.name() + ", so it is released too.");
                }
            }
        }

        for (HostDevice device : all) {
            release(device, edit);
            // The whole group may have to wait for the VM that holds one of its functions.
            boolean waitsForVm = Stream.concat(Stream.of(device), devices.groupMatesOf(device).stream())
                    .anyMatch(member -> member.usedBy().isPresent());
            edit.await(DeviceGoal.of(device, now -> outcomeOf(now, waitsForVm)));
        }
        return edit;
    }

    private void release(HostDevice device, DeviceEdit edit) throws IOException {
        HasMetadata claim = device.objects().claim().orElse(null);
        if (claim == null) {
            edit.note(device.name() + " is not claimed.");
            return;
        }
        checkIdle(device);
        edit.noteOutageOf(device, devices);
        device.usedBy().ifPresent(holder -> edit.note(holder + " keeps " + device.name() + " until it stops."));
        device.deviceName().ifPresent(resource -> {
            List<String> vms = VmUses.of(devices.snapshot(), resource);
            if (!vms.isEmpty()) {
                edit.note("These VMs ask for " + resource + ", and may not start again without it: " + Text.some(vms)
                        + ".");
            }
        });
        if (whenIdle && device.isOurs() && !Metadata.isSet(claim, Keys.WHEN_IDLE_ANNOTATION)) {
            edit.prepare(DeviceWrite.annotate(claim, Keys.WHEN_IDLE_ANNOTATION, "true"));
        }
        if (!claim.isMarkedForDeletion()) {
            edit.write(DeviceWrite.delete(claim));
        }
    }

    /** pcidevices unbinds at once, held or not, so there nothing but this check stands before a VM's crash. */
    private void checkIdle(HostDevice device) throws IOException {
        Optional<String> unseen = devices.snapshot().gapAmong(List.of(VirtualMachineInstance.class));
        if (!device.isOurs() && devices.snapshot().has(VirtualMachineInstance.class, ClusterSnapshot.Gap.FORBIDDEN)) {
            throw new IOException("cannot tell whether a VM holds " + device.name() + ": " + unseen.orElseThrow());
        }
        if (device.usedBy().isEmpty() || (whenIdle && device.isOurs())) {
            return;
        }
        String later = reader.choose(", or add --when-idle", ", or choose to wait until it is idle");
        throw new IOException(device.name() + " is held by " + device.usedBy().orElseThrow() + ". Stop that first"
                + (device.isOurs() ? later : "") + ".");
    }

    private static Optional<String> outcomeOf(Optional<HostDevice> now, boolean waitsForVm) {
        if (now.filter(HostDevice::isClaimed).isEmpty()) {
            return Optional.of("It is released.");
        }
        return now.filter(device -> waitsForVm && device.state() == DeviceState.RELEASING)
                .map(device -> "It is released once it is idle.");
    }
}
