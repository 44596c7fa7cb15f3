package io.harvesterhci.vgpu.host.nvidia.sysfs;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.gpu.naming.SlotAddress;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.SysfsDirectory;
import io.harvesterhci.vgpu.host.nvidia.output.TypeLists;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What both kinds of mediated device share: a parent function with a directory for each type and each vGPU. */
abstract class MdevBackend implements VgpuBackend {
    static final String TYPES = "mdev_supported_types";

    final HostFiles files;

    MdevBackend(HostFiles files) {
        this.files = files;
    }

    @Override
    public Optional<OpenableDevice> find(SlotAddress slot, VgpuType type, String deviceId) throws IOException {
        SysfsDirectory mdev = SysfsDirectory.pci(files, slot.function()).child(deviceId);
        return Names.isUuid(deviceId) && typeNameOf(slot.function(), deviceId).equals(Optional.of(type.name()))
                ? Optional.of(vfioOf(mdev, deviceId))
                : Optional.empty();
    }

    /** A VM's start waits for this, so the parent is listed only to tell a missing mdev from a broken one. */
    private Optional<String> typeNameOf(PciAddress parent, String deviceId) throws IOException {
        SysfsDirectory type = SysfsDirectory.pci(files, parent).child(deviceId).child("mdev_type");
        Optional<String> name = type.read("name").filter(text -> !text.isEmpty());
        if (name.isEmpty() && deviceIds(parent).contains(deviceId)) {
            name = Optional.of(type.require("name"));
        }
        return name.map(Text::line);
    }

    @Override
    public boolean fits(SlotAddress slot, VgpuType type) throws IOException {
        return isAvailable(slot.function(), type);
    }

    @Override
    public String create(SlotAddress slot, VgpuType type, String uuid) throws IOException {
        types(slot.function()).child(type.id()).write("create", uuid);
        return uuid;
    }

    @Override
    public void remove(SlotAddress slot, String deviceId) throws IOException {
        SysfsDirectory.pci(files, slot.function()).child(deviceId).write("remove", "1");
    }

    final List<String> deviceIds(PciAddress parent) throws IOException {
        return SysfsDirectory.pci(files, parent).list().stream()
                .filter(Names::isUuid)
                .toList();
    }

    final Vgpu vgpu(PciAddress parent, String deviceId) throws IOException {
        SysfsDirectory mdev = SysfsDirectory.pci(files, parent).child(deviceId);
        String typeId = mdev.link("mdev_type").orElse(null);
        if (typeId == null) {
            throw new IOException("mdev " + deviceId + ": it is half made or half removed. If this lasts, the kernel"
                    + " waits for the VM that has it open");
        }
        OpenableDevice vfio = vfioOf(mdev, deviceId);
        return new Vgpu(
                deviceId,
                type(typeId, mdev.child("mdev_type")),
                vfio.iommuGroup(),
                vfio.openedBy(),
                mdev.numberIfGiven("nvidia/placement_id").orElse(null),
                mdev.numberIfGiven("nvidia/gpu_instance_id").orElse(null));
    }

    final SysfsDirectory types(PciAddress parent) {
        return SysfsDirectory.pci(files, parent).child(TYPES);
    }

    final boolean isAvailable(PciAddress parent, VgpuType type) throws IOException {
        return types(parent).child(type.id()).requireNumber("available_instances") > 0;
    }

    static VgpuType type(String id, SysfsDirectory directory) throws IOException {
        return TypeLists.described(
                id, directory.require("name"), directory.read("description").orElse(""));
    }

    static Optional<Finding> problemWith(@Nullable Vgpu vgpu) {
        if (vgpu == null || vgpu.iommuGroup() != null) {
            return Optional.empty();
        }
        return Optional.of(Reason.NO_IOMMU.because("The vGPU has no IOMMU group, so no VM can open it. Check that"
                + " the IOMMU is on and that nvidia-vgpu-vfio is loaded."));
    }

    private static OpenableDevice vfioOf(SysfsDirectory mdev, String deviceId) throws IOException {
        return new OpenableDevice(
                deviceId,
                mdev.numberedLink("iommu_group").orElse(null),
                mdev.read("nvidia/vm_name").filter(name -> !name.isEmpty()).orElse(null));
    }
}
