package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A VirtualMachine in the default namespace. */
record Vm(String name) {
    static Vm create(String name, String runStrategy, String list, String... resources) {
        String devices = IntStream.range(0, resources.length)
                .mapToObj(i -> "{name: device%d, deviceName: %s}".formatted(i, resources[i]))
                .collect(joining(", "));
        return applied(name, manifest(name, runStrategy, list + ": [" + devices + "]"));
    }

    /** One that always runs, and whose template has an annotation of ours on. It is not waited for. */
    static Vm wishing(String name, String annotation, String type) {
        return applied(
                name,
                manifest(name, "Always", "gpus: [{name: device0, deviceName: " + GpuNode.resourceOf(type) + "}]")
                        .replace(
                                "template: {",
                                "template: {metadata: {annotations: {vgpu.harvesterhci.io/" + annotation
                                        + ": 'true'}}, "));
    }

    private static Vm applied(String name, String manifest) {
        ApiSocket.apply(ApiSocket.pathOf("vm", name).orElseThrow(), manifest);
        return new Vm(name);
    }

    /** Takes the entries of {@code devices}, in YAML's flow style. */
    static String manifest(String name, String runStrategy, String devices) {
        return """
        apiVersion: kubevirt.io/v1
        kind: VirtualMachine
        metadata: {name: %s, namespace: default}
        spec:
          runStrategy: %s
          template: {spec: {domain: {memory: {guest: 128Mi}, devices: {%s}}}}
        """.formatted(name, runStrategy, devices);
    }

    void setRunStrategy(String runStrategy) {
        kubectl("patch", "vm", name, "--type=merge", "--patch={\"spec\": {\"runStrategy\": \"" + runStrategy + "\"}}");
    }

    /** Harvester's annotation, or a missing node. */
    JsonNode allocation() {
        return json(get("vm", name)
                .at("/metadata/annotations/harvesterhci.io~1deviceAllocationDetails")
                .asText());
    }

    static Vm start(String name, String... types) {
        Vm vm = create(
                name,
                "Always",
                "gpus",
                Arrays.stream(types).map(GpuNode::resourceOf).toArray(String[]::new));
        eventually(vm::runningInstance);
        return vm;
    }

    /** The UID of its instance, which must be running. A VM that was restarted has another. */
    String runningInstance() {
        JsonNode instance = get("vmi", name);
        assertThat(instance.at("/status/phase").asText())
                .as("%s", instance.path("status"))
                .isEqualTo("Running");
        return instance.at("/metadata/uid").asText();
    }

    List<String> deviceVariables() {
        return exec("env").stream()
                .filter(variable -> variable.contains("_RESOURCE_"))
                .toList();
    }

    /** Of its one device, which stock names twice. */
    String deviceId() {
        String variable = deviceVariables().get(0);
        return Arrays.stream(variable.substring(variable.indexOf('=') + 1).split(","))
                .distinct()
                .collect(joining(","));
    }

    List<String> exec(String... command) {
        String pod = Lab.pods("--selector=vm.kubevirt.io/name=" + name);
        return kubectl(Stream.concat(Stream.of("exec", pod, "--"), Arrays.stream(command))
                        .toArray(String[]::new))
                .lines()
                .toList();
    }

    void delete() {
        kubectl("delete", "vm", name);
    }
}
