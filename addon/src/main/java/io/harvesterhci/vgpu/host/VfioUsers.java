package io.harvesterhci.vgpu.host;

import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Vgpu;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds the processes that have a vGPU open. Under vendor VFIO sysfs does not say, and the driver lets it be removed.
 */
public final class VfioUsers {
    private final HostFiles files;
    private final Processes processes;

    public VfioUsers(HostFiles files) {
        this.files = files;
        this.processes = new Processes(files);
    }

    /** By device id, as in "4242 (qemu-kvm)". It reads every descriptor on the node, so ask sparingly. */
    public Map<String, String> of(List<Vgpu> vgpus) {
        Map<String, String> idByNode = new HashMap<>();
        for (Vgpu vgpu : vgpus) {
            nodesOf(vgpu).forEach(node -> idByNode.put(node, vgpu.deviceId()));
        }
        Map<String, String> users = new HashMap<>();
        if (!idByNode.isEmpty()) {
            processes
                    .ids()
                    .forEach(pid -> processes
                            .openFilesOf(pid)
                            .flatMap(file -> Stream.ofNullable(idByNode.get(file)))
                            .forEach(id -> users.put(id, describe(pid))));
        }
        return users;
    }

    /** A VM opens the group, or with iommufd the device itself. */
    private Stream<String> nodesOf(Vgpu vgpu) {
        String bus = Names.isUuid(vgpu.deviceId()) ? "mdev" : "pci";
        return Stream.concat(
                Stream.ofNullable(vgpu.iommuGroup()).map(group -> "/dev/vfio/" + group),
                list("sys/bus/" + bus + "/devices/" + vgpu.deviceId() + "/vfio-dev").stream()
                        .map(name -> "/dev/vfio/devices/" + name));
    }

    private String describe(String pid) {
        return pid + processes.nameOf(pid).map(name -> " (" + name + ")").orElse("");
    }

    /** Only kernels with iommufd have the directory, and the group covers the others. */
    private List<String> list(String directory) {
        try {
            return files.list(directory);
        } catch (IOException e) {
            return List.of();
        }
    }
}
