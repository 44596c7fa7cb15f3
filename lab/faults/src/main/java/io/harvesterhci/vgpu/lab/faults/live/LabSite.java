package io.harvesterhci.vgpu.lab.faults.live;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.Json;
import io.harvesterhci.vgpu.lab.faults.Site;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The running lab, from within its namespaces. */
final class LabSite implements Site {
    private static final String JOURNAL = "-gpus.log";

    final Api api;
    final Path state;
    final List<LabNode> nodes;

    private final Map<String, Tail> logs = new HashMap<>();
    private final PrintWriter story;
    private int vmStarts;

    LabSite(Api api, Path state, List<String> nodeNames, PrintWriter story) {
        this.api = api;
        this.state = state;
        this.story = story;
        nodes = nodeNames.stream()
                .map(name -> new LabNode(name, state.resolve("nodes").resolve(name)))
                .toList();
    }

    /** The running pods of the agent, the manager or the driver, by the start of their names. */
    List<JsonNode> pods(String prefix) {
        return list("SystemPod").stream()
                .filter(pod -> Json.name(pod).startsWith(prefix)
                        && pod.at("/status/containerStatuses/0/state").has("running")
                        && !pod.path("metadata").has("deletionTimestamp"))
                .toList();
    }

    Optional<JsonNode> leader() {
        List<String> holders = list("Lease").stream()
                .map(lease -> lease.at("/spec/holderIdentity").asText())
                .toList();
        return pods("harvester-vgpu-manager").stream()
                .filter(pod -> holders.contains(Json.name(pod)))
                .findFirst();
    }

    LabNode nodeOf(JsonNode pod) {
        return node(pod.at("/spec/nodeName").asText());
    }

    LabNode node(String name) {
        return nodes.stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The lines that are new in one of the lab's logs. */
    List<String> take(String log) {
        return logs.computeIfAbsent(log, name -> new Tail(state.resolve("log").resolve(name)))
                .take();
    }

    Path journalOf(LabNode node) {
        return state.resolve("log").resolve(node.name() + JOURNAL);
    }

    /** As far as the journals have been read. */
    int vmStarts() {
        return vmStarts;
    }

    @Override
    public List<JsonNode> list(String kind) {
        return api.list(kind);
    }

    @Override
    public boolean create(String kind, String name, JsonNode body) {
        return told("create " + kind + " " + name + " " + body, api.create(kind, name, body));
    }

    @Override
    public boolean patch(String kind, String name, JsonNode mergePatch) {
        return told(kind + " " + name + " " + mergePatch, api.patch(kind, name, mergePatch));
    }

    @Override
    public boolean patchStatus(String kind, String name, JsonNode status) {
        return patch(kind, name + "/status", Json.parse("{status: " + status + "}"));
    }

    @Override
    public boolean delete(String kind, String name) {
        return told("delete " + kind + " " + name, api.delete(kind, name));
    }

    @Override
    public boolean startVm(String name, String resource, boolean shares) {
        return create("VirtualMachine", name, Json.parse("""
            {spec: {runStrategy: 'Always', template: {metadata: {annotations: {'%sshare-gpu': '%s'}},
             spec: {domain: {memory: {guest: '128Mi'}, devices: {gpus: [{name: 'a', deviceName: '%s'}]}}}}}}
            """.formatted(Json.OURS, shares, resource)));
    }

    @Override
    public boolean startVmOn(String name, String device, String resource) {
        return create("VirtualMachine", name, Json.parse("""
            {spec: {runStrategy: 'Always', template: {
             spec: {domain: {memory: {guest: '128Mi'}, devices: {hostDevices: [{name: '%s', deviceName: '%s'}]}}}}}}
            """.formatted(device, resource)));
    }

    @Override
    public void stopVm(String name) {
        tell("stop " + name);
        Waits.until(
                name + " to be deleted",
                () -> api.delete("VirtualMachine", name).leavesNone());
    }

    @Override
    public List<Host> hosts() {
        return nodes.stream().map(LabNode::host).toList();
    }

    @Override
    public List<String> takeJournal(String node) {
        List<String> lines = take(node + JOURNAL);
        lines.forEach(line -> tell("earlier on " + node + ": " + line));
        vmStarts +=
                (int) lines.stream().filter(line -> line.startsWith("open ")).count();
        return lines;
    }

    /** Execs are left out: one that changes a card is in the journal, and the others only ask. */
    @Override
    public List<String> takeWrites() {
        return take("writes.log").stream()
                .map(Json::parse)
                .filter(entry -> !entry.at("/objectRef/subresource").asText().equals("exec"))
                .map(entry -> String.join(
                        " ",
                        entry.path("verb").asText(),
                        kindOf(entry.path("objectRef")),
                        entry.at("/objectRef/name").asText()))
                .toList();
    }

    /** By the kubelet's Events, which outlast the pod. */
    @Override
    public boolean wasStuck(String pod) {
        return list("Event").stream()
                .anyMatch(event -> event.at("/involvedObject/name").asText().equals(pod)
                        && event.path("reason").asText().equals("Failed")
                        && event.path("message").asText().matches("(?s).*/dev/(vfio|bus/usb)/.*"));
    }

    @Override
    public Instant now() {
        return Instant.now();
    }

    @Override
    public void pause(Duration time) {
        Waits.pause(time);
    }

    @Override
    public void tell(String line) {
        story.println(now().truncatedTo(ChronoUnit.MILLIS) + " " + line);
    }

    /** The manager replaces the outdated driver pods of idle nodes, which are no VM's. */
    private static String kindOf(JsonNode object) {
        String resource = object.path("resource").asText();
        if (resource.equals("pods")) {
            return object.path("namespace").asText().equals("harvester-system") ? "SystemPod" : "Pod";
        }
        return Api.kindOf(resource);
    }

    private boolean told(String what, Api.Answer answer) {
        tell(what + (answer.isAccepted() ? "" : " REFUSED " + answer.body().strip()));
        return answer.isAccepted();
    }
}
