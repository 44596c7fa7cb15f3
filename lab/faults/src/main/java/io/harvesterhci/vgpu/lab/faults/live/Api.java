package io.harvesterhci.vgpu.lab.faults.live;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.faults.Json;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The lab's API server as its administrator reaches it, through kubectl's proxy on the lab's own loopback. */
final class Api implements AutoCloseable {
    private static final String PORT = "8001";
    private static final String SYSTEM = "/namespaces/harvester-system/";
    private static final String DEVICES = "/apis/devices.harvesterhci.io/v1beta1/";
    private static final String OURS = "/apis/vgpu.harvesterhci.io/v1alpha1/";
    private static final Map<String, String> COLLECTIONS = Map.ofEntries(
            Map.entry("SRIOVGPUDevice", DEVICES + "sriovgpudevices"),
            Map.entry("VGPUDevice", DEVICES + "vgpudevices"),
            Map.entry("MigConfiguration", DEVICES + "migconfigurations"),
            Map.entry("PCIDevice", DEVICES + "pcidevices"),
            Map.entry("PCIDeviceClaim", DEVICES + "pcideviceclaims"),
            Map.entry("USBDevice", DEVICES + "usbdevices"),
            Map.entry("USBDeviceClaim", DEVICES + "usbdeviceclaims"),
            Map.entry("SRIOVNetworkDevice", DEVICES + "sriovnetworkdevices"),
            Map.entry("VGPUNode", OURS + "vgpunodes"),
            Map.entry("VGPUPool", OURS + "vgpupools"),
            Map.entry("VGPUCapacity", OURS + "vgpucapacities"),
            Map.entry("KubeVirt", "/apis/kubevirt.io/v1" + SYSTEM + "kubevirts"),
            Map.entry("VirtualMachine", "/apis/kubevirt.io/v1/namespaces/default/virtualmachines"),
            Map.entry("VirtualMachineInstance", "/apis/kubevirt.io/v1/namespaces/default/virtualmachineinstances"),
            Map.entry("Addon", "/apis/harvesterhci.io/v1beta1" + SYSTEM + "addons"),
            Map.entry("Lease", "/apis/coordination.k8s.io/v1" + SYSTEM + "leases"),
            Map.entry("Node", "/api/v1/nodes"),
            Map.entry("CustomResourceDefinition", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"),
            Map.entry("Event", "/api/v1/namespaces/default/events"),
            Map.entry("Pod", "/api/v1/namespaces/default/pods"),
            Map.entry("SystemPod", "/api/v1" + SYSTEM + "pods"));

    /** What the server said to a change. */
    record Answer(int code, String body) {
        boolean isAccepted() {
            return code / 100 == 2;
        }

        boolean leavesNone() {
            return isAccepted() || code == HttpURLConnection.HTTP_NOT_FOUND;
        }
    }

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Process proxy;

    Api() throws IOException {
        proxy = new ProcessBuilder("kubectl", "proxy", "--port=" + PORT)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        Waits.until("kubectl's proxy", this::isReady);
    }

    /** The kind of a resource in the audit log, or else that resource. */
    static String kindOf(String resource) {
        return COLLECTIONS.keySet().stream()
                .filter(kind -> pathOf(kind).endsWith("/" + resource))
                .sorted()
                .findFirst()
                .orElse(resource);
    }

    boolean isReady() {
        return send("GET", "/readyz", "").isAccepted();
    }

    List<JsonNode> list(String kind) {
        Answer answer = send("GET", pathOf(kind), "");
        // A fault deletes this CRD. Until it is back there are no reports, and so nothing matches.
        if (kind.equals("VGPUNode") && answer.code() == HttpURLConnection.HTTP_NOT_FOUND) {
            return List.of();
        }
        if (!answer.isAccepted()) {
            throw new Unreachable("cannot list " + kind + ": " + answer, null);
        }
        return Json.parse(answer.body()).path("items").valueStream().toList();
    }

    Answer create(String kind, String name, JsonNode body) {
        String[] path = pathOf(kind).split("/", -1);
        ObjectNode object = body.deepCopy();
        object.put("apiVersion", path[2] + "/" + path[3])
                .put("kind", kind)
                .withObject("/metadata")
                .put("name", name);
        return send("POST", pathOf(kind), object.toString());
    }

    /** The name may end in a subresource. */
    Answer patch(String kind, String name, JsonNode mergePatch) {
        return send("PATCH", pathOf(kind) + "/" + name, mergePatch.toString());
    }

    /** The name may end in a query. */
    Answer delete(String kind, String name) {
        return send("DELETE", pathOf(kind) + "/" + name, "");
    }

    @Override
    public void close() {
        proxy.destroy();
    }

    private static String pathOf(String kind) {
        return requireNonNull(COLLECTIONS.get(kind), kind);
    }

    private Answer send(String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + PORT + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .header("Content-Type", method.equals("PATCH") ? "application/merge-patch+json" : "application/json")
                .timeout(Duration.ofMinutes(2))
                .build();
        try {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            return new Answer(response.statusCode(), response.body());
        } catch (IOException e) {
            throw new Unreachable(method + " " + path, e);
        } catch (InterruptedException e) {
            throw Waits.interrupted(e);
        }
    }
}
