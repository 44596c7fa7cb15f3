package io.harvesterhci.vgpu.agent.passthrough.claims;

import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.agent.device.registry.Device;
import io.harvesterhci.vgpu.agent.passthrough.objects.ResourceNaming;
import io.harvesterhci.vgpu.agent.passthrough.pass.HostChanges;
import io.harvesterhci.vgpu.agent.passthrough.pass.HostLook;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimPlan;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimState;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimUsage;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.host.fs.HostException;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import io.harvesterhci.vgpu.kubevirt.Permit;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A claimed PCI function, and the steps that change it and its objects.
 *
 * @param naming as it is to be noted
 */
record PciClaim(
        PassthroughPass pass,
        HostChanges changes,
        ClaimObject<PCIDeviceClaim.Status, PCIDeviceClaim> object,
        PCIDevice device,
        PciFunctionLook look,
        ResourceNaming naming,
        ClaimState state)
        implements Claim {

    /** One whose object has gone by force may well have been. */
    static boolean isServed(ClaimObject<PCIDeviceClaim.Status, PCIDeviceClaim> object) {
        return object.object()
                .map(claim -> claim.getStatus() != null && claim.getStatus().passthroughEnabled())
                .orElse(true);
    }

    /** The annotations that a PCIDevice has while it is taken. */
    static Map<String, Optional<String>> notesOf(PciFunctionLook look, ResourceNaming naming) {
        Map<String, Optional<String>> notes = new HashMap<>(naming.annotations());
        look.function().ifPresent(function -> notes.put(Keys.IDENTITY_ANNOTATION, Optional.of(function.identity())));
        return notes;
    }

    @Override
    public String kind() {
        return DeviceEntry.PCI;
    }

    @Override
    public String name() {
        return Metadata.nameOf(device);
    }

    @Override
    public Optional<HostUse> hostUse() {
        return look.use();
    }

    @Override
    public Permit permit() {
        return new Permit(
                DeviceKind.PCI,
                device.getStatus().vendorId() + ":" + device.getStatus().deviceId(),
                naming.served());
    }

    @Override
    public OpenableDevice openable() {
        return new OpenableDevice(
                look.address().toString(),
                look.function().map(PciFunction::iommuGroup).orElse(null),
                null);
    }

    @Override
    public List<String> groupMates() {
        return look.function().stream()
                .flatMap(function -> pass.look().inventory().groupMatesOf(function).stream())
                .map(mate -> mate.address().toString())
                .toList();
    }

    @Override
    public @Nullable Integer numaNode() {
        return look.function().map(PciFunction::numaNode).orElse(null);
    }

    @Override
    public Device.Access open() throws IOException {
        int group = pass.host()
                .binder()
                .groupIfBound(look.address())
                .orElseThrow(() -> new IOException("it is not bound to vfio-pci"));
        return Device.Access.throughVfio(DeviceKind.PCI, look.address().toString(), group);
    }

    @Override
    public Optional<Finding> take(ClaimPlan.Step step) {
        switch (step) {
            case SUSPEND -> look.use().ifPresent(object::suspend);
            case NOTE -> note();
            case RENAME ->
                pass.write(
                        "rename",
                        device,
                        api -> api.replaceStatus(device, device.getStatus().withResourceName(naming.wanted())));
            case FORGET -> forget();
            case BIND -> {
                return changes.make(
                        pass.timing(), "bind " + look.address() + " to vfio-pci", Reason.BIND_FAILED, this::bind);
            }
            case RELEASE -> {
                return changes.make(
                        pass.timing(),
                        "give " + look.address() + " back to the host",
                        Reason.BIND_FAILED,
                        this::release);
            }
        }
        return Optional.empty();
    }

    /** Harvester's VM form reads the resource name as soon as the claim says that it is enabled. */
    @Override
    public List<Condition> publish(Finding finding, ClaimUsage usage) {
        boolean enabled = state.served()
                || (state.noted() && state.bound() && state.nextResourceName().isEmpty());

        Finding shown = finding.is(Reason.READY) ? naming.problem().orElse(finding) : finding;
        return object.publish(
                shown, ready -> new PCIDeviceClaim.Status(enabled, hostDriver().orElse(null), ready));
    }

    private Optional<String> hostDriver() {
        return object.object()
                .map(PCIDeviceClaim::getStatus)
                .map(PCIDeviceClaim.Status::kernelDriverToUnbind)
                .or(() -> Metadata.annotation(device, Keys.HOST_DRIVER_ANNOTATION))
                .filter(driver -> !driver.isEmpty());
    }

    /** A claim that the watch shows may have been suspended since. */
    private void note() {
        if (object.tieTo(device) && pass.confirm(object.object().orElseThrow())) {
            pass.patch(device, Patches.toAnnotate(device, notesOf(look, naming)));
        }
    }

    /** Earlier changes may have taken a while, so the host is asked once more whether it needs the device. */
    private void bind() throws IOException, HostException {
        try {
            pass.host().binder().loadModules();
        } catch (IOException e) {
            throw new HostException(
                    Reason.NO_VFIO,
                    "Could not load VFIO's kernel modules: " + e.getMessage()
                            + ". On the node, run modprobe vfio-pci and modprobe vfio_iommu_type1.");
        }
        if (pass.confirm(device)
                && PciFunctionLook.of(HostLook.at(pass.context()), look.address(), device)
                        .equals(look)) {
            pass.host().binder().bind(look.address());
        }
    }

    private void release() throws IOException {
        PciFunction function = look.function().orElseThrow();
        boolean hasDriver = pass.host().binder().release(function);
        // NVIDIA's driver comes to a node only after the node has a GPU for it.
        if (!hasDriver && !function.isNvidiaGpu()) {
            hostDriver()
                    .filter(driver -> !KernelDrivers.isPassthrough(driver))
                    .ifPresent(driver -> pass.context()
                            .events()
                            .warning(
                                    device,
                                    Reason.NO_DRIVER.code(),
                                    "The device is released, but " + driver
                                            + " has not taken it back. See the node's kernel log."));
        }
        forget();
    }

    private void forget() {
        Map<String, Optional<String>> notes =
                new HashMap<>(naming.unpinned(name()).annotations());
        notes.put(Keys.IDENTITY_ANNOTATION, Optional.empty());
        if (!state.taken()
                || pass.patch(device, Patches.toAnnotate(device, notes)).isPresent()) {
            object.removeFinalizer();
        }
    }
}
