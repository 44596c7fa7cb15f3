package io.harvesterhci.vgpu.host;

import io.harvesterhci.vgpu.model.Drivers;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Slot;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.model.Vgpu;
import io.harvesterhci.vgpu.model.VgpuIdentity;
import io.harvesterhci.vgpu.model.VgpuType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One mediated device on each virtual function: Ampere and later cards, on kernels where the driver uses mdev. */
final class MdevOnVfs implements VgpuBackend {
    static final String TYPES = "mdev_supported_types";

    private final HostFiles files;

    MdevOnVfs(HostFiles files) {
        this.files = files;
    }

    @Override
    public List<Slot> slots(List<PciAddress> virtualFunctions) {
        // A card's VFs all list the same types, so each name is read once.
        Map<String, VgpuType> knownTypes = new HashMap<>();
        List<Slot> slots = new ArrayList<>();
        for (PciAddress address : virtualFunctions) {
            try {
                slots.add(slot(address, knownTypes));
            } catch (IOException e) {
                slots.add(Slot.unusable(address, GpuHost.unreadable(e)));
            }
        }
        return slots;
    }

    @Override
    public Optional<Vgpu> vgpu(PciAddress slot) throws IOException {
        SysfsNode vf = SysfsNode.pci(files, slot);
        Optional<String> id = vf.list().stream().filter(Names::isDeviceId).findFirst();
        if (id.isEmpty()) {
            return Optional.empty();
        }
        SysfsNode mdev = vf.child(id.get());
        return Optional.of(new Vgpu(
                new VgpuIdentity(id.get(), Text.line(mdev.require("mdev_type/name"))),
                mdev.numberedLink("iommu_group").orElse(null),
                mdev.read("nvidia/vm_name").filter(name -> !name.isEmpty()).orElse(null)));
    }

    @Override
    public boolean fits(PciAddress slot, VgpuType type) throws IOException {
        return types(slot).child(type.id()).requireNumber("available_instances") > 0;
    }

    @Override
    public void create(PciAddress slot, VgpuType type, String deviceId) throws IOException {
        types(slot).child(type.id()).write("create", deviceId);
    }

    @Override
    public void remove(PciAddress slot, String deviceId) throws IOException {
        SysfsNode.pci(files, slot).child(deviceId).write("remove", "1");
    }

    private Slot slot(PciAddress address, Map<String, VgpuType> knownTypes) throws IOException {
        Vgpu vgpu = vgpu(address).orElse(null);
        List<VgpuType> supported = new ArrayList<>();
        List<VgpuType> creatable = new ArrayList<>();
        for (String id : types(address).list()) {
            VgpuType type = knownTypes.get(id);
            if (type == null) {
                type = new VgpuType(id, Text.line(types(address).child(id).require("name")));
                knownTypes.put(id, type);
            }
            supported.add(type);
            if (vgpu == null && fits(address, type)) {
                creatable.add(type);
            }
        }
        String driver = SysfsNode.pci(files, address).link("driver").orElse(null);
        Optional<Finding> problem = Drivers.problemWith(driver).or(() -> problemWith(supported, vgpu));
        return new Slot(address, supported, creatable, vgpu, problem.orElse(null));
    }

    private static Optional<Finding> problemWith(List<VgpuType> supported, @Nullable Vgpu vgpu) {
        if (vgpu != null && vgpu.iommuGroup() == null) {
            return Optional.of(Reason.NO_IOMMU.because("The vGPU has no IOMMU group, so no VM can open it. Check that"
                    + " the IOMMU is on and that nvidia-vgpu-vfio is loaded."));
        }
        if (supported.isEmpty()) {
            return Optional.of(Reason.NO_TYPES_OFFERED.because(
                    "The driver offers no vGPU types on this virtual function. See the kernel log."));
        }
        return Optional.empty();
    }

    private SysfsNode types(PciAddress slot) {
        return SysfsNode.pci(files, slot).child(TYPES);
    }
}
