package io.harvesterhci.vgpu.lab.kubevirt;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Renders the pod of a VirtualMachineInstance, with the requests and selectors of the real one. */
final class LauncherPod {
    static final String CREATED_BY = "kubevirt.io/created-by";

    private static final long MIB = 1024 * 1024;
    private static final long OVERHEAD_MIB = 288;
    private static final long VFIO_OVERHEAD_MIB = 1024;

    private final int uid;

    LauncherPod(int uid) {
        this.uid = uid;
    }

    static Stream<String> requests(JsonNode instance, String list) {
        return instance.at("/spec/domain/devices/" + list)
                .valueStream()
                .filter(device -> device.has("deviceName"))
                .map(device -> device.get("deviceName").asText());
    }

    ObjectNode render(JsonNode instance) {
        String name = Json.name(instance);
        // The suffix comes from the UID, so that a stale cache cannot cause a second pod.
        String podName = "virt-launcher-" + name + "-" + Json.uid(instance).substring(0, 5);
        ObjectNode pod = Json.childOf(instance, "v1", "Pod", podName, instance);
        String label = name.substring(0, Math.min(name.length(), 63));
        pod.withObject("/metadata/labels")
                .put("kubevirt.io", "virt-launcher")
                .put(CREATED_BY, Json.uid(instance))
                .put("vm.kubevirt.io/name", label)
                .put("vmi.kubevirt.io/id", label);
        pod.withObject("/metadata/annotations").put("kubevirt.io/domain", name);

        ObjectNode spec = pod.putObject("spec")
                .put("restartPolicy", "Never")
                .put("terminationGracePeriodSeconds", 60)
                .put("automountServiceAccountToken", false);
        Json.copy(instance.path("spec"), spec, "nodeSelector", "affinity", "tolerations", "priorityClassName");
        spec.withObject("/nodeSelector")
                .put("kubevirt.io/schedulable", "true")
                .put("kubernetes.io/arch", "amd64")
                .put("machine-type.node.kubevirt.io/q35", "true");
        spec.putObject("securityContext").put("runAsUser", uid);
        spec.putArray("volumes")
                .addObject()
                .put("name", "sys")
                .putObject("hostPath")
                .put("path", StandIn.NODE_SYSFS);
        for (JsonNode volume : instance.at("/spec/volumes")) {
            if (volume.has("persistentVolumeClaim")) {
                spec.withArray("volumes").add(volume.deepCopy());
            }
        }
        spec.putArray("containers").add(compute(instance));
        return pod;
    }

    private static ObjectNode compute(JsonNode instance) {
        ObjectNode compute = JsonNodeFactory.instance
                .objectNode()
                .put("name", "compute")
                .put("image", "localhost/guest:lab")
                .put("imagePullPolicy", "Never")
                .put("terminationMessagePolicy", "FallbackToLogsOnError");
        ArrayNode command = compute.putArray("command")
                .add("/bin/launcher")
                .add(Json.namespace(instance) + "_" + Json.name(instance));
        Map<String, Integer> devices = new TreeMap<>();
        // The real launcher reads each list's devices from the start of the same variable.
        for (String list : List.of("gpus", "hostDevices")) {
            requests(instance, list)
                    .collect(groupingBy(resource -> resource, TreeMap::new, Collectors.counting()))
                    .forEach((resource, count) -> {
                        command.add(resource.toUpperCase(Locale.ROOT).replaceAll("[/.]", "_") + "=" + count);
                        devices.merge(resource, count.intValue(), Integer::sum);
                    });
        }
        long memoryMib = guestBytes(instance) / MIB + OVERHEAD_MIB + (devices.isEmpty() ? 0 : VFIO_OVERHEAD_MIB);
        Stream.of("kvm", "tun", "vhost-net").forEach(device -> devices.put("devices.kubevirt.io/" + device, 1));
        ObjectNode limits = compute.withObject("/resources/limits");
        devices.forEach((resource, count) -> limits.put(resource, count.toString()));
        compute.withObject("/resources/requests")
                .put("cpu", "100m")
                .put("ephemeral-storage", "50M")
                .put("memory", memoryMib + "Mi")
                .setAll(limits);

        ObjectNode capabilities = compute.withObject("/securityContext/capabilities");
        capabilities.putArray("drop").add("ALL");
        capabilities.putArray("add").add("NET_BIND_SERVICE");
        compute.putArray("volumeMounts").addObject().put("name", "sys").put("mountPath", "/gpu/sys");
        compute.putObject("startupProbe")
                .put("periodSeconds", 1)
                .put("timeoutSeconds", 10)
                .put("failureThreshold", 120)
                .putObject("exec")
                .putArray("command")
                .add("test")
                .add("-e")
                .add("/tmp/running");
        return compute;
    }

    private static long guestBytes(JsonNode instance) {
        JsonNode domain = instance.at("/spec/domain");
        String memory = domain.at("/resources/requests/memory")
                .asText(domain.at("/memory/guest").asText("128Mi"));
        return new Quantity(memory).getNumericalAmount().longValue();
    }
}
