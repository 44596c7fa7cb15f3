package io.harvesterhci.vgpu.lab.faults.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.lab.faults.Devices;
import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One of the lab's nodes, as someone at its console reaches it. */
public record LabNode(String name, Path directory) {
    /** The lines of the simulator's answer. */
    public List<String> sim(String command) {
        try (RandomAccessFile control =
                new RandomAccessFile(inside("run/gpu-host/sys/control").toFile(), "rw")) {
            control.write((command + "\n").getBytes(UTF_8));
            ByteArrayOutputStream answer = new ByteArrayOutputStream();
            byte[] part = new byte[1 << 16];
            for (int count = control.read(part); count > 0; count = control.read(part)) {
                answer.write(part, 0, count);
            }
            List<String> lines = answer.toString(UTF_8).lines().toList();
            if (lines.indexOf("0") != 0) {
                throw new Unreachable(name + " refused \"" + command + "\": " + lines, null);
            }
            return lines.subList(1, lines.size());
        } catch (IOException e) {
            throw new Unreachable("the simulator of " + name, e);
        }
    }

    public Host host() {
        return Host.of(name, sim("inventory"), Devices.of(sim("devices")), advertised());
    }

    /** Returns once its GPUs can be seen again. */
    void reboot() {
        String boot = read(directory.resolve("kubelet-starts"));
        ProcessHandle.of(Long.parseLong(read(directory.resolve("pid")))).ifPresent(ProcessHandle::destroyForcibly);
        Waits.until(
                name + " to boot",
                () -> !read(directory.resolve("kubelet-starts")).equals(boot));
    }

    boolean restartKubelet() {
        return run("kill", read(inside("run/kubelet.pid"))).isPresent();
    }

    /** False if the pod's container is not running. */
    public boolean signal(JsonNode pod, String signal) {
        return run("ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=" + signal, containerOf(pod))
                .isPresent();
    }

    /** The folder in {@code /proc} of a pod's main process. */
    public Path processOf(JsonNode pod) {
        return run("ctr", "--namespace=k8s.io", "tasks", "list").stream()
                .flatMap(String::lines)
                .map(line -> line.split(" +", -1))
                .filter(columns -> columns[0].equals(containerOf(pod)))
                .map(columns -> inside("proc/" + columns[1]))
                .findFirst()
                .orElseThrow();
    }

    /** The ids that the kubelet has given to a pod. */
    List<String> devicesOf(JsonNode pod) {
        return checkpoint()
                .path("PodDeviceEntries")
                .valueStream()
                .filter(entry -> entry.path("PodUID").equals(pod.at("/metadata/uid")))
                .flatMap(entry -> entry.path("DeviceIDs").valueStream())
                .flatMap(JsonNode::valueStream)
                .map(JsonNode::asText)
                .toList();
    }

    public static String read(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new Unreachable(file.toString(), e);
        }
    }

    /**
     * The kubelet's own record of the devices that it would give away. A kubelet that has started has none, and leaves
     * its predecessor's record as it is until a plugin sends a list.
     */
    public Map<String, Set<String>> advertised() {
        if (checkpointFile().toFile().lastModified()
                < directory.resolve("kubelet-starts").toFile().lastModified()) {
            return Map.of();
        }
        return checkpoint()
                .path("RegisteredDevices")
                .propertyStream()
                .collect(toMap(
                        Map.Entry::getKey,
                        ids -> ids.getValue()
                                .valueStream()
                                .map(JsonNode::asText)
                                .collect(toSet())));
    }

    /** The kubelet replaces it whenever a plugin has sent a list. */
    public Path checkpointFile() {
        return directory.resolve("lib/kubelet/device-plugins/kubelet_internal_checkpoint");
    }

    private JsonNode checkpoint() {
        Path file = checkpointFile();
        return Json.parse(Files.exists(file) ? read(file) : "{}").path("Data");
    }

    private static String containerOf(JsonNode pod) {
        return pod.at("/status/containerStatuses/0/containerID").asText().replace("containerd://", "");
    }

    /** A path of the node, as it is reached from the lab. */
    public Path inside(String path) {
        return directory.resolve("root").resolve(path);
    }

    /** The output, if it succeeds. */
    private Optional<String> run(String... command) {
        List<String> words =
                new ArrayList<>(List.of("nsenter", "--target", read(directory.resolve("pid")), "--mount", "--pid"));
        words.addAll(List.of(command));
        try {
            Process process =
                    new ProcessBuilder(words).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return process.waitFor() == 0 ? Optional.of(output) : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw Waits.interrupted(e);
        }
    }
}
