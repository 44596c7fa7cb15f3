package io.harvesterhci.vgpu.cli.device;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.DeviceState;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.status.GpuOverview;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Plans the claims of some devices and of their IOMMU groups.
 *
 * @param user Harvester's VM form offers a PCI device only to the user of its claim
 */
public record ClaimEdits(ClusterDevices devices, Audience reader, String user) {
    /** The one user of a Harvester without Rancher. */
    public static final String DEFAULT_USER = "admin";

    /** The GPUs that someone has enabled by hand, and has to switch off first. Fails if a VM uses any of the GPUs. */
    public List<HostDevice> gpusInTheWay(List<HostDevice> named) throws IOException {
        ClusterCache cluster = devices.snapshot().cluster();
        List<HostDevice> gpus = new ArrayList<>();
        for (HostDevice device : withGroups(named)) {
            List<String> holders = cluster.gpusOn(device.node()).stream()
                    .filter(gpu -> device.name().equals(gpu.name()))
                    .flatMap(VGPUNode.GpuEntry::vgpus)
                    .flatMap(vgpu -> Stream.ofNullable(GpuOverview.holderOf(vgpu)))
                    .distinct()
                    .toList();
            if (!holders.isEmpty()) {
                throw new IOException("GPU " + device.name() + " has vGPUs that are held by " + Text.some(holders)
                        + ". Stop those first.");
            }
            if (enabledGpu(device).isPresent() && poolOf(device).isEmpty()) {
                gpus.add(device);
            }
        }
        return gpus;
    }

    /** Its goals are met once the GPUs have no vGPUs or virtual functions, by which they were protected. */
    public DeviceEdit switchOff(List<HostDevice> gpus) throws IOException {
        DeviceEdit edit = new DeviceEdit();
        for (HostDevice gpu : gpus) {
            edit.checkNodeOf(gpu, devices);
            edit.note("GPU " + gpu.name() + " is switched off first, which removes its vGPUs.");
            ObjectNode patch = Patches.empty();
            patch.putObject("spec").put("enabled", false);
            edit.write(DeviceWrite.patch(enabledGpu(gpu).orElseThrow(), patch));
            edit.await(DeviceGoal.of(
                    gpu,
                    now -> now.filter(found -> found.state() == DeviceState.FREE || found.isClaimed())
                            .map(found -> "It is switched off.")));
        }
        return edit;
    }

    /** For those of the devices that do not have to wait until these GPUs are off. */
    public DeviceEdit planBeside(List<HostDevice> gpus, List<HostDevice> named) throws IOException {
        return plan(named.stream()
                .filter(device -> Collections.disjoint(withGroups(List.of(device)), gpus))
                .toList());
    }

    public DeviceEdit plan(List<HostDevice> named) throws IOException {
        List<HostDevice> gpus = gpusInTheWay(named);
        if (!gpus.isEmpty()) {
            throw new IOException("GPU " + gpus.get(0).name() + " is enabled for vGPUs. "
                    + reader.choose(
                            "Add --disable-gpu to switch it off, which removes its idle vGPUs.",
                            "Switch it off on the GPUs page first."));
        }
        DeviceEdit edit = new DeviceEdit();
        for (HostDevice device : named) {
            edit.checkNodeOf(device, devices);
            checkSpare(device, device.name());
            checkGroup(device, named, edit);
        }
        for (HostDevice device : withGroups(named)) {
            claim(device, edit);
            edit.await(DeviceGoal.of(
                    device,
                    now -> now.filter(HostDevice::isServed)
                            .flatMap(HostDevice::deviceName)
                            .map(name -> "VMs ask for it as " + name + ".")));
        }
        return edit;
    }

    private void checkGroup(HostDevice device, List<HostDevice> named, DeviceEdit edit) throws IOException {
        for (HostDevice mate : devices.groupMatesOf(device)) {
            String sharing = device.name() + " shares its IOMMU group with " + mate.name() + describe(mate);
            checkSpare(mate, sharing + ", which");
            if (named.contains(mate) || mate.isClaimed()) {
                continue;
            }
            if (!device.isOurs()) {
                throw new IOException(
                        sharing + ", and pcidevices-controller does not know whether the host needs that. "
                                + reader.choose("Name it too, or take", "Take") + " the node over first.");
            }
            edit.note(sharing + ", so that is claimed too, and the host loses it.");
        }
    }

    private void checkSpare(HostDevice device, String subject) throws IOException {
        if (device.state() == DeviceState.RELEASING) {
            throw new IOException(subject + " is being released. Claim it again once that is done.");
        }
        if (device.state() == DeviceState.MISSING || device.objects().object().isEmpty()) {
            throw new IOException(subject + " is missing. "
                    + device.finding().map(ClusterFinding::message).orElse("Plug it in first."));
        }
        // A pool's GPU protects its group only until the pool has switched it off.
        boolean isForAPool = withGroups(List.of(device)).stream()
                .anyMatch(member -> poolOf(member).isPresent());
        if (device.protection().isPresent() && !device.isServed() && !isForAPool) {
            throw new IOException(
                    subject + " is protected. " + device.protection().orElseThrow());
        }
        if (!device.isClaimed() && device.usedBy().isPresent()) {
            throw new IOException(subject + " is held by " + device.usedBy().orElseThrow() + ". Stop that first.");
        }
    }

    private void claim(HostDevice device, DeviceEdit edit) {
        HasMetadata existing = device.objects().claim().orElse(null);
        if (existing == null) {
            poolOf(device)
                    .ifPresent(pool -> edit.note("Pool " + pool + " switches GPU " + device.name()
                            + " off, and takes it again once it is released."));
            if (!device.isOurs() && device.is(DeviceEntry.PCI)) {
                edit.note("pcidevices-controller has node " + device.node()
                        + ", and takes a device from the host even if that has its disks on it."
                        + " Take the node over to have that checked.");
            }
            edit.write(DeviceWrite.create(claimFor(device)));
        } else if (Metadata.annotation(existing, Keys.SUSPENDED_ANNOTATION).isPresent()) {
            edit.note("The claim of " + device.name() + " is suspended, and will be judged anew.");
            edit.write(DeviceWrite.annotate(existing, Keys.SUSPENDED_ANNOTATION, null));
        } else {
            edit.note(device.name() + " is claimed already"
                    + device.objects().user().map(", by "::concat).orElse("") + ".");
        }
    }

    private HasMetadata claimFor(HostDevice device) {
        HasMetadata claim;
        if (device.is(DeviceEntry.USB)) {
            USBDeviceClaim usb = new USBDeviceClaim();
            usb.setSpec(new USBDeviceClaim.Spec(user));
            claim = usb;
        } else {
            PCIDeviceClaim pci = new PCIDeviceClaim();
            pci.setSpec(new PCIDeviceClaim.Spec(device.hardware().address(), device.node(), user, null));
            claim = pci;
        }
        claim.setMetadata(new ObjectMetaBuilder()
                .withName(device.name())
                .withOwnerReferences(
                        Metadata.referenceTo(device.objects().object().orElseThrow()))
                .build());
        return claim;
    }

    private List<HostDevice> withGroups(List<HostDevice> named) {
        return Stream.concat(named.stream(), named.stream().flatMap(device -> devices.groupMatesOf(device).stream()))
                .distinct()
                .toList();
    }

    private Optional<SRIOVGPUDevice> enabledGpu(HostDevice device) {
        return devices.snapshot()
                .cluster()
                .gpus()
                .get(device.name())
                .filter(gpu -> gpu.getSpec().enabled());
    }

    /** The pool that would let this GPU go. On a node of pcidevices a pool only adds. */
    private Optional<String> poolOf(HostDevice device) {
        return enabledGpu(device)
                .filter(any -> device.isOurs())
                .flatMap(SRIOVGPUDevice::poolName)
                .filter(pool ->
                        devices.snapshot().cluster().pools().pools().get(pool).isPresent());
    }

    private static String describe(HostDevice device) {
        String description = device.hardware().description();
        return description == null ? "" : " (" + description + ")";
    }
}
