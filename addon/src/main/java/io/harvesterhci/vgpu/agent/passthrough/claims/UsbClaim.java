package io.harvesterhci.vgpu.agent.passthrough.claims;

import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.device.registry.Device;
import io.harvesterhci.vgpu.agent.passthrough.objects.UsbDeviceObjects;
import io.harvesterhci.vgpu.agent.passthrough.pass.HostLook;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.Hold;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimPlan;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimState;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimUsage;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import io.harvesterhci.vgpu.kubevirt.Permit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A claimed USB device. Nothing is unbound for it: QEMU takes it from the host's driver when its VM starts. */
public record UsbClaim(
        PassthroughPass pass,
        UsbDeviceObjects objects,
        ClaimObject<USBDeviceClaim.Status, USBDeviceClaim> object,
        USBDevice device)
        implements Claim {
    private static final Finding UNPLUGGED =
            Reason.DEVICE_MISSING.because("The device is unplugged. Plug it in again, or delete the claim.");

    /** The node's claims. Adds an entry to {@code strays} for each that no device answers for. */
    public static List<Claim> read(PassthroughPass pass, UsbDeviceObjects objects, List<DeviceEntry> strays) {
        List<Claim> found = new ArrayList<>();
        Finding strayed = Reason.DEVICE_MISSING.because("Node " + pass.node()
                + " has no USBDevice of this name. Delete the claim, and name a new one after its device.");
        for (USBDeviceClaim claim : pass.objects().usbClaims().list()) {
            var object = new ClaimObject<>(pass, Optional.of(claim), USBDeviceClaim.FINALIZER);
            Optional<USBDevice> device = pass.objects().usbDevices().get(Metadata.nameOf(claim));
            if (device.isPresent()) {
                found.add(new UsbClaim(pass, objects, object, device.get()));
            } else if (pass.node().equals(claim.nodeName())) {
                strays.add(object.reportAsStray(
                        DeviceEntry.USB, strayed, ready -> new USBDeviceClaim.Status(pass.node(), null, ready)));
            }
        }
        return found;
    }

    @Override
    public String kind() {
        return DeviceEntry.USB;
    }

    @Override
    public String name() {
        return Metadata.nameOf(device);
    }

    @Override
    public ClaimState state() {
        boolean taken = object.hasFinalizer();
        Optional<ClaimState.Refusal> refusal =
                object.suspension().or(() -> hostUse().flatMap(use -> ClaimState.Refusal.of(use, taken)));
        Optional<Finding> replugged = Metadata.annotation(device, Keys.REPLUGGED_UNDER_ANNOTATION)
                .map(pod -> Reason.REPLUGGED.because("The device was plugged in again while pod " + pod
                        + " held it. Its VM gets it back only when it restarts."));
        return new ClaimState(
                object.isWanted(),
                taken,
                object.isTiedTo(device),
                taken,
                plugged().isPresent(),
                UsbDeviceObjects.resourceNameOf(device),
                Optional.empty(),
                plugged().isPresent() ? Optional.empty() : Optional.of(UNPLUGGED),
                refusal,
                refusal.map(ClaimState.Refusal::finding).or(() -> replugged));
    }

    @Override
    public Optional<HostUse> hostUse() {
        return plugged().flatMap(pass.look().protection()::of);
    }

    @Override
    public Permit permit() {
        return new Permit(
                DeviceKind.USB, PassthroughNames.usbIdIn(name()).orElse(""), UsbDeviceObjects.resourceNameOf(device));
    }

    @Override
    public OpenableDevice openable() {
        return new OpenableDevice(
                name(), null, null, plugged().map(UsbDevice::devicePath).orElse(null));
    }

    @Override
    public List<String> groupMates() {
        return List.of();
    }

    @Override
    public @Nullable Integer numaNode() {
        return plugged()
                .map(UsbDevice::controller)
                .flatMap(pass.look().inventory()::at)
                .map(PciFunction::numaNode)
                .orElse(null);
    }

    /** This is the last moment at which the host can be asked whether it needs the device. */
    @Override
    public Device.Access open() throws IOException {
        HostLook now = HostLook.at(pass.context());
        UsbDevice found = now.usbByName().get(name());
        if (found == null) {
            throw new IOException("it is unplugged");
        }
        Optional<ClaimState.Refusal> refusal =
                now.protection().of(found).flatMap(use -> ClaimState.Refusal.of(use, true));
        if (refusal.isPresent()) {
            throw new IOException("it is the host's. " + refusal.get().finding().message());
        }
        pass.host().usbFiles().giveToQemu(found);
        objects.noteGranted(name(), found);
        return new Device.Access(DeviceKind.USB, found.bus() + ":" + found.number(), List.of(found.devicePath()));
    }

    @Override
    public Optional<Finding> take(ClaimPlan.Step step) {
        switch (step) {
            case SUSPEND -> hostUse().ifPresent(object::suspend);
            case NOTE -> object.tieTo(device);
            case RELEASE, FORGET -> object.removeFinalizer();
            case BIND, RENAME -> throw new IllegalStateException("a USB device has no step " + step);
        }
        return Optional.empty();
    }

    @Override
    public List<Condition> publish(Finding finding, ClaimUsage usage) {
        // The old path in the status is all that shows a replug, so it stays until the kubelet says who had the device.
        if (isHolderKnown(usage) || !hasNewPath()) {
            pass.annotate(device, Keys.REPLUGGED_UNDER_ANNOTATION, podThatLostIt(usage))
                    .ifPresent(noted -> objects.keep(pass, noted, plugged(), finding, object.hasFinalizer()));
        }
        String controller =
                UsbDeviceObjects.stored(device, USBDevice.Status::pciAddress).orElse(null);
        return object.publish(finding, ready -> new USBDeviceClaim.Status(pass.node(), controller, ready));
    }

    private Optional<String> podThatLostIt(ClaimUsage usage) {
        Optional<String> noted = Metadata.annotation(device, Keys.REPLUGGED_UNDER_ANNOTATION);
        if (!isHolderKnown(usage)) {
            return noted;
        }
        return usage.holder()
                .map(holder -> holder.namespace() + "/" + holder.pod())
                .filter(pod -> hasNewPath() || noted.equals(Optional.of(pod)));
    }

    /** A kubelet that has just started lists no pods, so those count as awaiting the device. */
    private static boolean isHolderKnown(ClaimUsage usage) {
        return usage.holds().stream()
                .noneMatch(hold -> hold.kind() == Hold.Kind.UNKNOWN || hold.kind() == Hold.Kind.AWAITED);
    }

    /** A VM has a device by its bus and number. After a reboot those differ too, and the kubelet lists dead pods. */
    private boolean hasNewPath() {
        NodeCache cache = pass.context().cache();
        Optional<String> stored = UsbDeviceObjects.stored(device, USBDevice.Status::devicePath);
        return cache.reportedBoot().equals(cache.boot())
                && plugged()
                        .filter(now ->
                                !stored.equals(Optional.of(now.devicePath())) && !objects.wasGranted(name(), now))
                        .isPresent();
    }

    private Optional<UsbDevice> plugged() {
        return Optional.ofNullable(pass.look().usbByName().get(name()));
    }
}
