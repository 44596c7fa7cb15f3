package io.harvesterhci.vgpu.host.kernel;

import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds the processes that have a device open. Drivers seldom say, and let such a device be taken away.
 */
public final class DeviceOpeners {
    private final HostFiles files;
    private final Processes processes;

    public DeviceOpeners(HostFiles files) {
        this.files = files;
        this.processes = new Processes(files);
    }

    /** By device id, as in "4242 (qemu-kvm)". It reads every descriptor on the node, so ask sparingly. */
    public Map<String, String> of(List<OpenableDevice> devices) throws IOException {
        // The functions of an IOMMU group share its file.
        Map<String, List<String>> idsByNode = new HashMap<>();
        for (OpenableDevice device : devices) {
            nodesOf(device)
                    .forEach(node -> idsByNode
                            .computeIfAbsent(node, any -> new ArrayList<>())
                            .add(device.id()));
        }
        Map<String, String> users = new HashMap<>();
        if (idsByNode.isEmpty()) {
            return users;
        }
        for (String pid : processes.ids()) {
            for (String file : processes.openFilesOf(pid)) {
                for (String id : idsByNode.getOrDefault(file, List.of())) {
                    users.put(id, describe(pid));
                }
            }
        }
        return users;
    }

    /** A VM opens the group, or with iommufd the device itself. */
    private Stream<String> nodesOf(OpenableDevice device) throws IOException {
        if (device.usbPath() != null) {
            return Stream.of(device.usbPath());
        }
        String bus = PciAddress.parse(device.id()).isPresent() ? "pci" : "mdev";
        return Stream.concat(
                Stream.ofNullable(device.iommuGroup()).map(group -> "/dev/vfio/" + group),
                files.list("sys/bus/" + bus + "/devices/" + device.id() + "/vfio-dev").stream()
                        .map(name -> "/dev/vfio/devices/" + name));
    }

    private String describe(String pid) throws IOException {
        return pid + processes.nameOf(pid).map(name -> " (" + name + ")").orElse("");
    }
}
