package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Exchanges.answer;
import static io.harvesterhci.vgpu.scenario.Exchanges.parameter;
import static io.harvesterhci.vgpu.scenario.Exchanges.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import io.harvesterhci.vgpu.core.common.Selector;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.kubevirt.MergePatch;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A {@link World}'s objects and webhooks over HTTP, for a real client. The world comes to rest after each write. */
final class WorldApi implements AutoCloseable {
    private static final Pattern PATH =
            Pattern.compile("/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/[^/]+)?/([a-z]+)/?(.*)");
    private static final Map<String, Class<?>> KINDS = Stream.<Class<?>>of(
                    SRIOVGPUDevice.class,
                    VGPUDevice.class,
                    MigConfiguration.class,
                    VGPUNode.class,
                    VGPUPool.class,
                    VGPUCapacity.class,
                    KubeVirt.class,
                    VirtualMachine.class,
                    VirtualMachineInstance.class,
                    Node.class,
                    Pod.class,
                    DaemonSet.class,
                    PCIDevice.class,
                    PCIDeviceClaim.class,
                    USBDevice.class,
                    USBDeviceClaim.class,
                    SRIOVNetworkDevice.class,
                    Lease.class,
                    Deployment.class,
                    Addon.class)
            .collect(toMap(HasMetadata::getPlural, kind -> kind));

    /** An open watch, and the objects as it has last told them. */
    private record Watch(HttpExchange exchange, String plural, Map<String, JsonNode> told) {}

    /** "METHOD name" of each write that was no dry run. */
    final List<String> writes = new CopyOnWriteArrayList<>();

    /** What the chart makes, which the world would take for pcidevices. */
    final FakeApiServer chart = new FakeApiServer(kind -> {});

    /** Runs once, before the next write that is no dry run. */
    volatile Runnable beforeFirstWrite = () -> {};

    /** Runs after each write that was no dry run, as the cluster's own controllers would. */
    volatile Runnable afterWrite = () -> {};

    /** Takes "METHOD plural", and gives the status with which the write fails, or 0. */
    volatile ToIntFunction<String> failure = write -> 0;

    /** "verb plural" of each right that even the administrator lacks. */
    final Set<String> forbidden = ConcurrentHashMap.newKeySet();

    /** The full names of the CRDs that are deleted. */
    final Set<String> deletedCrds = ConcurrentHashMap.newKeySet();

    private final World world;
    private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    private final List<Watch> watches = new ArrayList<>();

    WorldApi(World world) throws IOException {
        this.world = world;
        server.createContext("/", this::serve);
        server.start();
    }

    /** Its contexts are admin, tenant for the namespace default, and viewer for GPUs and nodes. */
    String kubeconfig() {
        return """
                apiVersion: v1
                kind: Config
                current-context: admin
                contexts: [{name: admin, context: {cluster: lab, user: admin}},
                           {name: tenant, context: {cluster: lab, user: tenant}},
                           {name: viewer, context: {cluster: lab, user: viewer}}]
                clusters: [{name: lab, cluster: {server: "http://127.0.0.1:%d"}}]
                users: [{name: admin, user: {token: admin}}, {name: tenant, user: {token: tenant}},
                        {name: viewer, user: {token: viewer}}]
                """.formatted(server.getAddress().getPort());
    }

    /** Does something to the world, lets it settle, and tells the watches. */
    synchronized void change(Runnable act) {
        act.run();
        world.settle();
        reportAllocatable();
        world.settle();
        watches.removeIf(watch -> !tell(watch));
    }

    /** As the kubelet does in its Node's status. */
    synchronized void reportAllocatable() {
        ObjectNode node = Patches.empty();
        world.kubelet.resources.forEach((name, resource) -> node.withObject("/status/allocatable")
                .put(
                        name,
                        String.valueOf(resource.devices().stream()
                                .filter(device -> device.healthy())
                                .count())));
        if (world.api.json(Node.class, World.NODE).isObject()) {
            world.api.edit(Node.class, World.NODE, node);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private synchronized void serve(HttpExchange exchange) throws IOException {
        Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
        String method = exchange.getRequestMethod();
        if (!path.matches() || path.group(1).equals("selfsubjectaccessreviews")) {
            JsonNode asked =
                    new ObjectMapper().readTree(exchange.getRequestBody()).at("/spec/resourceAttributes");
            String right =
                    asked.path("verb").asText() + " " + asked.path("resource").asText();
            answer(exchange, 200, FakeApiServer.yaml("status: {allowed: " + !forbidden.contains(right) + "}"));
        } else if (!isAllowed(exchange, path.group(1)) || forbidden.contains("list " + path.group(1))) {
            answer(exchange, 403, status("Forbidden", "forbidden"));
        } else if (isUnknown(path)) {
            answer(exchange, 404, status("NotFound", "the server could not find the requested resource"));
        } else if (!method.equals("GET")) {
            attempt(exchange, path.group(1), path.group(2).replaceFirst("/status$", ""));
        } else if (!path.group(2).isEmpty()) {
            JsonNode object = world.api.json(KINDS.get(path.group(1)), path.group(2));
            answer(
                    exchange,
                    object.isObject() ? 200 : 404,
                    object.isObject() ? object : status("NotFound", "not found"));
        } else if (exchange.getRequestHeaders().containsKey("Sec-WebSocket-Key")) {
            // The client then watches over plain HTTP.
            answer(exchange, 503, status("ServiceUnavailable", "no WebSockets"));
        } else if (parameter(exchange, "watch").equals("true")) {
            exchange.sendResponseHeaders(200, 0);
            watches.add(new Watch(exchange, path.group(1), new HashMap<>()));
            watches.removeIf(watch -> !tell(watch));
        } else {
            ObjectNode list = (ObjectNode) FakeApiServer.yaml("metadata: {resourceVersion: '1'}");
            list.putArray("items").addAll(selected(exchange, path.group(1)).values());
            answer(exchange, 200, list);
        }
    }

    /** pcidevices' kind Node is not served, since it has the plural of the core one. */
    private boolean isUnknown(Matcher path) {
        String crd = path.group(1) + "." + path.group().split("/", -1)[2];
        return deletedCrds.contains(crd) || crd.equals("nodes.devices.harvesterhci.io");
    }

    private void attempt(HttpExchange exchange, String plural, String name) throws IOException {
        int code = failure.applyAsInt(exchange.getRequestMethod() + " " + plural);
        if (code != 0) {
            answer(exchange, code, status("Failure", "error " + code));
        } else if (plural.equals("customresourcedefinitions")) {
            writes.add("DELETE " + name);
            deletedCrds.add(name);
            Class<?> kind = KINDS.get(name.substring(0, name.indexOf('.')));
            world.api
                    .list(kind.getSimpleName())
                    .forEach(object ->
                            world.api.remove(kind, object.at("/metadata/name").asText()));
            answer(exchange, 200, FakeApiServer.yaml("{apiVersion: v1, kind: Status, status: Success}"));
        } else {
            write(exchange, KINDS.get(plural), name);
        }
    }

    private static boolean isAllowed(HttpExchange exchange, String plural) {
        return switch (exchange.getRequestHeaders().getFirst("Authorization")) {
            case "Bearer tenant" -> exchange.getRequestURI().getPath().contains("/namespaces/default/");
            case "Bearer viewer" -> plural.matches(".*gpu.*|migconfigurations|nodes");
            default -> true;
        };
    }

    private void write(HttpExchange exchange, Class<?> kind, String nameInPath) throws IOException {
        String method = exchange.getRequestMethod();
        JsonNode body = new ObjectMapper().readTree(exchange.getRequestBody());
        boolean dryRun = isDryRun(exchange, body);
        if (!dryRun) {
            Runnable other = beforeFirstWrite;
            beforeFirstWrite = () -> {};
            other.run();
        }
        String name = body.at("/metadata/name").asText(nameInPath);
        JsonNode before = world.api.json(kind, name);
        JsonNode version = body.at("/metadata/resourceVersion");
        if (version.isTextual() && !version.equals(before.at("/metadata/resourceVersion"))) {
            answer(exchange, 409, status("Conflict", "the object has been modified"));
            return;
        }
        JsonNode after = switch (method) {
            case "DELETE" -> null;
            case "PATCH" -> patched(before, body);
            default -> body;
        };
        if (method.equals("POST") && before.isObject()) {
            String message = "%s.%s \"%s\" already exists";
            answer(
                    exchange,
                    409,
                    status(
                            "AlreadyExists",
                            message.formatted(HasMetadata.getPlural(kind), HasMetadata.getGroup(kind), name)));
            return;
        }
        String[] verdict = world.harvester
                .judge(HasMetadata.getKind(kind), name, before, after)
                .split(": ", 2);
        if (verdict[0].equals("refused")) {
            answer(exchange, 403, status("Forbidden", "admission webhook \"vgpu\" denied the request: " + verdict[1]));
            return;
        }
        if (verdict.length > 1) {
            exchange.getResponseHeaders()
                    .add("Warning", "299 - " + Patches.empty().textNode(verdict[1]));
        }
        JsonNode result = after == null ? before : after;
        if (!dryRun) {
            writes.add(method + " " + name);
            if (after == null) {
                world.api.requestDeletion(kind, name);
            } else {
                world.api.edit(kind, name, replacing(before, after));
                result = world.api.json(kind, name);
            }
            change(afterWrite);
        }
        answer(exchange, 200, result);
    }

    /** A deletion has its options in its body. */
    private static boolean isDryRun(HttpExchange exchange, JsonNode body) {
        return !parameter(exchange, "dryRun").isEmpty() || !body.path("dryRun").isEmpty();
    }

    private static JsonNode patched(JsonNode object, JsonNode patch) {
        ObjectNode copy = object.deepCopy();
        MergePatch.apply(copy, patch);
        return copy;
    }

    /** The merge patch that makes one of the other. */
    private static JsonNode replacing(JsonNode before, JsonNode after) {
        if (!before.isObject() || !after.isObject()) {
            return after;
        }
        ObjectNode patch = Patches.empty();
        before.forEachEntry((name, value) -> patch.putNull(name));
        after.forEachEntry((name, value) -> patch.set(name, replacing(before.path(name), value)));
        return patch;
    }

    /** False once its client has gone. */
    private boolean tell(Watch watch) {
        Map<String, JsonNode> now = selected(watch.exchange(), watch.plural());
        StringBuilder events = new StringBuilder();
        String event = "{\"type\": \"%s\", \"object\": %s}\n";
        now.forEach((name, object) -> {
            if (!object.equals(watch.told().put(name, object))) {
                events.append(event.formatted("MODIFIED", object));
            }
        });
        for (String name : List.copyOf(watch.told().keySet())) {
            if (!now.containsKey(name)) {
                events.append(event.formatted("DELETED", watch.told().remove(name)));
            }
        }
        try {
            watch.exchange().getResponseBody().write(events.toString().getBytes(UTF_8));
            watch.exchange().getResponseBody().flush();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** By name. A field selector is a single {@code key=value}. */
    private Map<String, JsonNode> selected(HttpExchange exchange, String plural) {
        String labels = parameter(exchange, "labelSelector");
        String[] field = parameter(exchange, "fieldSelector").split("=", 2);
        Map<String, JsonNode> found = new TreeMap<>();
        if (plural.equals("events")) {
            IntStream.range(0, world.api.events.size()).forEach(index -> found.put("event-" + index, event(index)));
        } else if (KINDS.containsKey(plural)) {
            String kind = HasMetadata.getKind(KINDS.get(plural));
            for (JsonNode object : Stream.concat(world.api.list(kind).stream(), chart.list(kind).stream())
                    .toList()) {
                if (hasLabels(object, labels)
                        && (field.length < 2
                                || object.at("/" + field[0].replace('.', '/'))
                                        .asText()
                                        .equals(field[1]))) {
                    found.put(object.at("/metadata/name").asText(), object);
                }
            }
        }
        return found;
    }

    private static boolean hasLabels(JsonNode object, String selector) {
        Map<String, String> labels = object.at("/metadata/labels")
                .propertyStream()
                .collect(toMap(Map.Entry::getKey, label -> label.getValue().asText()));
        // A scenario's launchers have no labels.
        return selector.isEmpty()
                || selector.equals(Launchers.SELECTOR)
                || Selector.parse(selector).matches(labels);
    }

    private JsonNode event(int index) {
        String[] words = world.api.events.get(index).split(":? ", 4);
        ObjectNode event = Patches.empty()
                .put("apiVersion", "v1")
                .put("kind", "Event")
                .put("reason", words[1])
                .put("message", words[3]);
        event.putObject("involvedObject")
                .put("name", words[2])
                .put("kind", words[2].equals(World.NODE) ? "Node" : "VirtualMachine");
        event.putObject("metadata")
                .put("name", "event-" + index)
                .put("namespace", "default")
                .put(
                        "creationTimestamp",
                        world.harvester.clock.instant().plusSeconds(index).toString());
        return event;
    }
}
