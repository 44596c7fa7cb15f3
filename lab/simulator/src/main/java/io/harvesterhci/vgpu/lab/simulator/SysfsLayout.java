package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Entry.Attribute;
import io.harvesterhci.vgpu.lab.simulator.Entry.Directory;
import io.harvesterhci.vgpu.lab.simulator.Entry.Link;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** Lays the host's state out as the kernel does under {@code /sys}. */
final class SysfsLayout {
    private static final String BUS = "devices/pci0000:00/";
    private static final String GPU_CLASS = "0x030200";
    private static final int GROUPS_PER_CARD = 50;

    private final NvidiaHost host;
    private final Directory root = new Directory(new TreeMap<>());

    SysfsLayout(NvidiaHost host) {
        this.host = host;
    }

    Entry of(List<Card> cards) {
        function(BUS + "0000:00:00.0", "8086", "2f00", "0x060000", 0, 0);
        // Like most servers, it has a display controller that is not NVIDIA's.
        function(BUS + "0000:00:1c.0", "102b", "0533", "0x030000", 0, 1);
        cards.stream().filter(card -> card.onBus).forEach(this::card);
        return root;
    }

    private void card(Card card) {
        String bridge = BUS + "0000:00:%02x.0/".formatted(3 + card.index);
        String path = bridge + card.address();
        int firstGroup = 10 + GROUPS_PER_CARD * card.index;
        gpuFunction(card, path, card.model.subsystemId(), firstGroup);
        text(path + "/sriov_totalvfs", card.model.virtualFunctions());
        text(path + "/sriov_offset", CardModel.VF_OFFSET);
        text(path + "/sriov_stride", 1);
        text(path + "/sriov_vf_device", card.model.deviceId());
        put(path + "/sriov_numvfs", new Attribute(card.vfCount() + "\n", written -> {
            throw new Errno(Errno.Code.ENOENT);
        }));
        for (int vf = 0; vf < card.vfCount(); vf++) {
            String vfPath = bridge + card.vfAddress(vf);
            gpuFunction(card, vfPath, "0000", firstGroup + 1 + vf);
            link(path + "/virtfn" + vf, vfPath);
            link(vfPath + "/physfn", path);
            mdevParent(card, vf, vfPath);
        }
    }

    private void gpuFunction(Card card, String path, String subsystemId, int group) {
        function(path, "10de", card.model.deviceId(), GPU_CLASS, card.index % 2, group);
        text(path + "/subsystem_vendor", "0x10de");
        text(path + "/subsystem_device", "0x" + subsystemId);
        if (card.driver != null) {
            directory("bus/pci/drivers/" + card.driver);
            link(path + "/driver", "bus/pci/drivers/" + card.driver);
        }
    }

    private void function(String path, String vendor, String device, String pciClass, int numaNode, int group) {
        text(path + "/vendor", "0x" + vendor);
        text(path + "/device", "0x" + device);
        text(path + "/class", pciClass);
        text(path + "/numa_node", numaNode);
        iommuGroup(path, group);
        link("bus/pci/devices/" + nameOf(path), path);
    }

    private void mdevParent(Card card, int vf, String path) {
        link("class/mdev_bus/" + nameOf(path), path);
        directory("bus/mdev/devices");
        for (Profile profile : card.model.profiles()) {
            String type = path + "/mdev_supported_types/" + profile.directory();
            text(type + "/name", profile.name());
            text(type + "/description", profile.description());
            text(type + "/device_api", "vfio-pci");
            text(type + "/available_instances", card.hasRoom(vf, profile) ? 1 : 0);
            put(type + "/create", new Attribute(null, written -> host.create(card, vf, profile, written)));
            directory(type + "/devices");
        }
        Optional.ofNullable(card.mdevsByVf.get(vf)).ifPresent(mdev -> mdev(card, mdev, path));
    }

    private void mdev(Card card, Mdev mdev, String parent) {
        String path = parent + "/" + mdev.uuid;
        String type = parent + "/mdev_supported_types/" + mdev.profile.directory();
        text(path + "/nvidia/vm_name", mdev.vm == null || host.has(Fault.NO_VM_NAMES) ? "" : mdev.vm);
        text(path + "/nvidia/vgpu_params", "");
        put(path + "/remove", new Attribute(null, written -> host.remove(card, mdev, written)));
        iommuGroup(path, mdev.iommuGroup);
        directory("bus/mdev/drivers/nvidia-vgpu-vfio");
        link(path + "/driver", "bus/mdev/drivers/nvidia-vgpu-vfio");
        link(path + "/mdev_type", type);
        link(type + "/devices/" + mdev.uuid, path);
        link("bus/mdev/devices/" + mdev.uuid, path);
    }

    private void iommuGroup(String path, int group) {
        link("kernel/iommu_groups/" + group + "/devices/" + nameOf(path), path);
        link(path + "/iommu_group", "kernel/iommu_groups/" + group);
    }

    private void text(String path, Object value) {
        put(path, new Attribute(value + "\n", null));
    }

    private void link(String path, String target) {
        put(path, new Link(Path.of(parentOf(path)).relativize(Path.of(target)).toString()));
    }

    private void put(String path, Entry entry) {
        directory(parentOf(path)).children().put(nameOf(path), entry);
    }

    private Directory directory(String path) {
        Directory directory = root;
        for (Path name : Path.of(path)) {
            directory = (Directory)
                    directory.children().computeIfAbsent(name.toString(), key -> new Directory(new TreeMap<>()));
        }
        return directory;
    }

    private static String parentOf(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }

    private static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }
}
