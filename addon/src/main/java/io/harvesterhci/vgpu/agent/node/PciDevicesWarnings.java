package io.harvesterhci.vgpu.agent.node;

import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.gpu.snapshot.IntentReader;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.HostInterface;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.kube.convert.ModeIntents;
import io.harvesterhci.vgpu.kube.convert.SlotMetadata;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What Harvester's own controller will get wrong on a node that it writes. */
record PciDevicesWarnings(NodeCache cache) {
    List<String> about(List<GpuEntry> gpus) {
        return gpus.stream()
                .filter(gpu -> !KernelDrivers.isPassthrough(gpu.driver()))
                .flatMap(gpu -> about(gpu).stream()
                        .map(warning -> Text.line("GPU " + gpu.address() + " " + warning
                                + ". To avoid that, take the node over with kubectl vgpu take-over.")))
                .distinct()
                .toList();
    }

    private List<String> about(GpuEntry gpu) {
        Optional<SRIOVGPUDevice> object = Optional.ofNullable(gpu.name()).flatMap(cache.gpus()::get);
        List<VGPUDevice> slots = gpu.slots().stream()
                .flatMap(slot -> Optional.ofNullable(slot.name()).flatMap(cache.slots()::get).stream())
                .toList();
        List<String> warnings = new ArrayList<>();
        ofInterface(gpu).ifPresent(warnings::add);
        object.filter(found -> found.getSpec().enabled())
                .flatMap(found -> ofMode(gpu, found))
                .ifPresent(warnings::add);
        for (VGPUDevice slot : slots) {
            Metadata.annotation(slot, Keys.RESOURCE_NAME_ANNOTATION)
                    .ifPresent(name -> warnings.add("has vGPUs that were served as " + name
                            + ", which pcidevices-controller may rename under their VMs"));
            if (IntentReader.outOfService(slot).isPresent()) {
                warnings.add("has " + Metadata.nameOf(slot)
                        + " out of service, which pcidevices-controller will give to VMs all the same");
            }
        }
        for (VGPUNode.SlotEntry slot : gpu.slots()) {
            boolean held = slot.vgpu() != null && slot.vgpu().used();
            if (held
                    && slot.name() != null
                    && PciDevicesDaemonSet.wouldRemove(object, cache.slots().get(slot.name()))) {
                warnings.add("has " + slot.name() + " in use and due to be disabled, which"
                        + " pcidevices-controller will do without waiting for the VM");
            }
        }
        if (slots.stream().anyMatch(slot -> SlotMetadata.reclaimOf(slot).asked())) {
            warnings.add(
                    "has reclaimed vGPUs, which pcidevices-controller serves as regular ones, even to a second VM");
        }
        return warnings;
    }

    private Optional<String> ofInterface(GpuEntry gpu) {
        Optional<PciDevicesDaemonSet> pciDevices = cache.role().pciDevices();
        return HostInterface.ofCode(gpu.hostInterface())
                .filter(found -> !pciDevices.map(known -> known.knows(found)).orElse(found != HostInterface.MDEV_PF))
                .map(found -> "has the interface " + found.code()
                        + ", which this pcidevices-controller does not know: it will neither"
                        + " serve its vGPUs nor bring them back after a reboot");
    }

    private Optional<String> ofMode(GpuEntry gpu, SRIOVGPUDevice object) {
        boolean hasMig = cache.layouts().get(Metadata.nameOf(object)).isPresent()
                || gpu.supportedTypes().stream()
                        .anyMatch(type -> VgpuType.named("", type).isMigBacked());
        if (hasMig) {
            return Optional.of("has MIG, which pcidevices-controller switches on whatever mode was chosen: that"
                    + " ends time-sliced vGPUs, and it cannot make every valid layout");
        }
        return Optional.ofNullable(ModeIntents.of(object, null).chosen())
                .filter(GpuMode.MIXED_SIZE::equals)
                .map(mode -> "is to be in MixedSize mode, which pcidevices-controller will not restore after a reboot");
    }
}
