package io.harvesterhci.vgpu.host;

import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Vgpu;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the processes that have a vGPU open. Under vendor VFIO sysfs does not say, and the driver lets it be removed.
 */
public final class VfioUsers {
    private static final Pattern PID = Pattern.compile("[0-9]+");

    private final HostFiles files;

    public VfioUsers(HostFiles files) {
        this.files = files;
    }

    /** By device id, as in "4242 (qemu-kvm)". It reads every descriptor on the node, so ask only before a removal. */
    public Map<String, String> of(List<Vgpu> vgpus) {
        Map<String, String> idByNode = new HashMap<>();
        for (Vgpu vgpu : vgpus) {
            nodesOf(vgpu).forEach(node -> idByNode.put(node, vgpu.deviceId()));
        }
        Map<String, String> users = new HashMap<>();
        for (String pid : idByNode.isEmpty() ? List.<String>of() : list("proc")) {
            if (PID.matcher(pid).matches()) {
                openFiles(pid)
                        .flatMap(file -> Stream.ofNullable(idByNode.get(file)))
                        .forEach(id -> users.put(id, describe(pid)));
            }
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

    private Stream<String> openFiles(String pid) {
        String directory = "proc/" + pid + "/fd";
        return list(directory).stream()
                .flatMap(descriptor -> quietly(() -> files.linkTarget(directory + "/" + descriptor)).stream());
    }

    private String describe(String pid) {
        return pid
                + quietly(() -> files.read("proc/" + pid + "/comm"))
                        .map(name -> " (" + name + ")")
                        .orElse("");
    }

    private List<String> list(String directory) {
        return quietly(() -> Optional.of(files.list(directory))).orElse(List.of());
    }

    private interface Look<T> {
        Optional<T> take() throws IOException;
    }

    /** Processes and descriptors end while they are read. */
    private static <T> Optional<T> quietly(Look<T> look) {
        try {
            return look.take();
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
