package io.harvesterhci.vgpu.lab.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The usual forms of {@code kubectl get}, {@code patch} and {@code apply}, through the lab's proxy. Tests use them so
 * often that a kubectl each time slows the lab.
 */
final class ApiSocket {
    private static final String DEVICES = "/apis/devices.harvesterhci.io/v1beta1/";
    private static final String OURS = "/apis/vgpu.harvesterhci.io/v1alpha1/";
    private static final Map<String, String> COLLECTIONS = Map.ofEntries(
            Map.entry("sriovgpudevice", DEVICES + "sriovgpudevices"),
            Map.entry("vgpudevice", DEVICES + "vgpudevices"),
            Map.entry("pcidevice", DEVICES + "pcidevices"),
            Map.entry("pcideviceclaim", DEVICES + "pcideviceclaims"),
            Map.entry("usbdevice", DEVICES + "usbdevices"),
            Map.entry("usbdeviceclaim", DEVICES + "usbdeviceclaims"),
            Map.entry("sriovnetworkdevice", DEVICES + "sriovnetworkdevices"),
            Map.entry("vgpunode", OURS + "vgpunodes"),
            Map.entry("vgpupool", OURS + "vgpupools"),
            Map.entry("vgpucapacity", OURS + "vgpucapacities"),
            Map.entry("kubevirt", "/apis/kubevirt.io/v1/%skubevirts"),
            Map.entry("vm", "/apis/kubevirt.io/v1/%svirtualmachines"),
            Map.entry("vmi", "/apis/kubevirt.io/v1/%svirtualmachineinstances"),
            Map.entry("deployment", "/apis/apps/v1/%sdeployments"),
            Map.entry("daemonset", "/apis/apps/v1/%sdaemonsets"),
            Map.entry("secret", "/api/v1/%ssecrets"),
            Map.entry("node", "/api/v1/nodes"),
            Map.entry("pod", "/api/v1/%spods"),
            Map.entry("event", "/api/v1/%sevents"));

    private static final String MERGE = "application/merge-patch+json";

    private ApiSocket() {}

    /** Empty for a form that is left to kubectl. */
    static Optional<String> pathOf(String... arguments) {
        List<String> words = new ArrayList<>();
        String scope = "namespaces/default/";
        String query = "";
        for (String argument : arguments) {
            String[] flag = argument.split("=", 2);
            switch (flag[0]) {
                case "--namespace" -> scope = "namespaces/" + flag[1] + "/";
                case "--all-namespaces" -> scope = "";
                case "--selector" -> query += "&labelSelector=" + URLEncoder.encode(flag[1], UTF_8);
                case "--field-selector" -> query += "&fieldSelector=" + URLEncoder.encode(flag[1], UTF_8);
                default -> words.addAll(List.of(argument.split("/", -1)));
            }
        }
        String collection = COLLECTIONS.get(words.get(0).replaceFirst("s$", ""));
        if (collection == null || words.size() > 2) {
            return Optional.empty();
        }
        return Optional.of(collection.formatted(scope)
                + (words.size() == 2 ? "/" + words.get(1) : "")
                + query.replaceFirst("&", "?"));
    }

    static JsonNode get(String path) {
        return objectIn(send("GET", path, MERGE, ""), path);
    }

    static void patch(String path, JsonNode mergePatch) {
        objectIn(send("PATCH", path, MERGE, mergePatch.toString()), path);
    }

    /** On the server's side. To check a manifest, kubectl would first read its group's schemas. */
    static void apply(String path, String manifest) {
        String query = "?fieldManager=test&force=true&fieldValidation=Strict";
        objectIn(send("PATCH", path + query, "application/apply-patch+yaml", manifest), path);
    }

    /** The whole answer to a patch that is only tried, whatever its status. */
    static String tryPatch(String path, JsonNode mergePatch) {
        return send("PATCH", path + "?dryRun=All", MERGE, mergePatch.toString());
    }

    private static JsonNode objectIn(String answer, String path) {
        assertThat(answer).as(path).containsPattern("^HTTP/1.0 20[01]");
        JsonNode object = Lab.json(answer.substring(answer.indexOf("\r\n\r\n")));
        object.findParents("managedFields").forEach(metadata -> ((ObjectNode) metadata).remove("managedFields"));
        return object;
    }

    private static String send(String method, String path, String type, String body) {
        // A socket's path must be short.
        Path socket = Path.of("").toAbsolutePath().relativize(Lab.STATE.resolve("api.sock"));
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            channel.write(UTF_8.encode(String.join(
                    "\r\n",
                    method + " " + path + " HTTP/1.0",
                    "Host: localhost",
                    "Content-Type: " + type,
                    "Content-Length: " + body.getBytes(UTF_8).length,
                    "",
                    body)));
            return new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new AssertionError(path, e);
        }
    }
}
