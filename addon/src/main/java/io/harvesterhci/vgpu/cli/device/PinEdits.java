package io.harvesterhci.vgpu.cli.device;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.kubevirt.v1.VirtualMachine;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Plans giving an adopted claim a resource of its own, so that a VM gets exactly the device that it names. */
public record PinEdits(ClusterDevices devices) {
    public DeviceEdit plan(HostDevice device) throws IOException {
        if (!device.isOurs()) {
            throw new IOException(
                    "the add-on does not do the passthrough of node " + device.node() + "; take it over first");
        }
        if (!device.isServed()) {
            throw new IOException(
                    device.name() + " is not passed through; a new claim gets a resource of its own anyway");
        }
        DeviceEdit edit = new DeviceEdit();
        edit.noteOutageOf(device, devices);
        String own = device.isPooled()
                ? pin(device, edit)
                : device.objects()
                        .object()
                        .flatMap(object -> Metadata.annotation(object, Keys.OVERRIDE_RESOURCE_ANNOTATION))
                        .or(device::deviceName)
                        .orElseThrow();
        Optional<String> later =
                device.usedBy().map(holder -> "It becomes " + own + " once " + holder + " has stopped.");
        edit.await(DeviceGoal.of(
                device,
                now -> now.filter(HostDevice::isServed)
                        .flatMap(HostDevice::deviceName)
                        .filter(own::equals)
                        .map(name -> "VMs ask for it as " + name + ".")
                        .or(() -> later)));
        return edit;
    }

    /** Returns the new name. */
    private String pin(HostDevice device, DeviceEdit edit) {
        String pooled = device.deviceName().orElseThrow();
        String own = device.ownName().orElseThrow();
        List<String> vms = VmUses.of(devices.snapshot(), pooled);
        edit.note(devices.snapshot()
                .gapAmong(List.of(VirtualMachine.class))
                .map(gap ->
                        "VMs that ask for " + pooled + " will not get it any more, and cannot be listed: " + gap + ".")
                .orElse(
                        vms.isEmpty()
                                ? "No VM asks for " + pooled + "."
                                : "These VMs ask for " + pooled + ": " + Text.some(vms)
                                        + ". Give the one that is to have this device the deviceName " + own + "."));
        ObjectNode patch = Patches.empty();
        Patches.annotations(patch)
                .put(Keys.OVERRIDE_RESOURCE_ANNOTATION, own)
                .put(Keys.POOLED_RESOURCE_ANNOTATION, pooled);
        edit.write(DeviceWrite.patch(device.objects().object().orElseThrow(), patch));
        return own;
    }
}
