package io.harvesterhci.vgpu.host.nvidia.sysfs;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.SlotAddress;
import io.harvesterhci.vgpu.core.gpu.state.Slot;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.SysfsDirectory;
import io.harvesterhci.vgpu.host.nvidia.output.TypeLists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The virtual function is itself the vGPU, and stays on NVIDIA's driver: Ampere and later GPUs, on newer kernels. */
final class VendorVfio implements VgpuBackend {
    static final String CURRENT_TYPE = "nvidia/current_vgpu_type";

    private static final String CREATABLE_TYPES = "nvidia/creatable_vgpu_types";
    private static final String NO_TYPE = "0";

    private final HostFiles files;

    VendorVfio(HostFiles files) {
        this.files = files;
    }

    /** A vGPU's type is named by the lists of the other VFs, so all are read before any is judged. */
    @Override
    public Reading read(PciAddress gpu, List<PciAddress> virtualFunctions, GpuHints hints) {
        Map<String, VgpuType> known = new LinkedHashMap<>();
        hints.types().forEach(type -> known.put(type.id(), VgpuType.named(type.id(), type.name())));
        SortedMap<SlotAddress, Slot> slots = new TreeMap<>();
        List<Function> functions = new ArrayList<>();
        for (PciAddress address : virtualFunctions) {
            SlotAddress slot = SlotAddress.of(address);
            try {
                Optional<Finding> problem =
                        KernelDrivers.problemWith(sysfsOf(slot).link("driver").orElse(null));
                if (problem.isPresent()) {
                    slots.put(slot, Slot.unusable(slot, problem.get()));
                } else {
                    functions.add(function(slot));
                }
            } catch (IOException e) {
                slots.put(
                        slot, Slot.unusable(slot, isBare(slot) ? GpuHost.BARE_FUNCTION : SysfsDirectory.unreadable(e)));
            }
        }
        functions.forEach(function -> function.creatable().forEach(type -> known.put(type.id(), type)));
        functions.forEach(function -> Optional.ofNullable(hints.lastTypes().get(function.slot()))
                .filter(last -> last.id().equals(function.typeId()))
                .ifPresent(last -> known.putIfAbsent(last.id(), last)));
        List<VgpuType> supported = List.copyOf(known.values());
        functions.forEach(
                function -> slots.put(function.slot(), slot(function, known.get(function.typeId()), supported)));
        return new Reading(List.copyOf(slots.values()), null);
    }

    @Override
    public Optional<OpenableDevice> find(SlotAddress slot, VgpuType type, String deviceId) throws IOException {
        return currentType(slot).equals(type.id())
                ? Optional.of(new OpenableDevice(deviceId, groupOf(slot), null))
                : Optional.empty();
    }

    @Override
    public boolean fits(SlotAddress slot, VgpuType type) throws IOException {
        return function(slot).creatable().contains(type);
    }

    @Override
    public String create(SlotAddress slot, VgpuType type, String uuid) throws IOException {
        sysfsOf(slot).write(CURRENT_TYPE, type.id());
        return slot.function().toString();
    }

    @Override
    public void remove(SlotAddress slot, String deviceId) throws IOException {
        sysfsOf(slot).write(CURRENT_TYPE, NO_TYPE);
    }

    private record Function(SlotAddress slot, String typeId, List<VgpuType> creatable) {}

    /** Nothing says what the list of a VF that has a vGPU means, so it is not read. */
    private Function function(SlotAddress slot) throws IOException {
        String typeId = currentType(slot);
        return new Function(
                slot,
                typeId,
                typeId.equals(NO_TYPE) ? sysfsOf(slot).parse(CREATABLE_TYPES, TypeLists::creatable) : List.of());
    }

    private boolean isBare(SlotAddress slot) {
        try {
            return !sysfsOf(slot).list().contains("nvidia");
        } catch (IOException e) {
            return false;
        }
    }

    private Slot slot(Function function, @Nullable VgpuType type, List<VgpuType> supported) {
        SlotAddress slot = function.slot();
        if (function.typeId().equals(NO_TYPE)) {
            return new Slot(slot, supported, function.creatable(), null, null);
        }

        if (type == null) {
            return Slot.unusable(
                    slot,
                    Reason.TYPE_UNNAMED.because("It has a vGPU of type " + function.typeId()
                            + ". sysfs names only the types that still fit; nvidia-smi vgpu -s -v names them all."));
        }
        try {
            Vgpu vgpu = vgpu(slot, type);
            return new Slot(slot, supported, List.of(), vgpu, vgpu.iommuGroup() == null ? GpuHost.NO_IOMMU : null);
        } catch (IOException e) {
            return Slot.unusable(slot, SysfsDirectory.unreadable(e));
        }
    }

    private Vgpu vgpu(SlotAddress slot, VgpuType type) throws IOException {
        SysfsDirectory vf = sysfsOf(slot);
        return new Vgpu(
                slot.function().toString(),
                type,
                groupOf(slot),
                null,
                vf.numberIfGiven("nvidia/placement_id").orElse(null),
                vf.numberIfGiven("nvidia/gpu_instance_id").orElse(null));
    }

    private @Nullable Integer groupOf(SlotAddress slot) throws IOException {
        return sysfsOf(slot).numberedLink("iommu_group").orElse(null);
    }

    private String currentType(SlotAddress slot) throws IOException {
        return String.valueOf(sysfsOf(slot).requireNumber(CURRENT_TYPE));
    }

    private SysfsDirectory sysfsOf(SlotAddress slot) {
        return SysfsDirectory.pci(files, slot.function());
    }
}
