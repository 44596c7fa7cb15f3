package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.patch;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A lab node and one of its cards: their objects as an administrator edits them, and the host as the kernel shows it.
 */
record GpuNode(String name, int card) {
    static final String SYSFS = "/run/gpu-host/sys";

    GpuNode(String name) {
        this(name, 0);
    }

    String address() {
        return "0000:%d8:00.0".formatted(card);
    }

    /** The object of the card. */
    String gpu() {
        return "%s-0000%d8000".formatted(name, card);
    }

    /** The object of the slot on one of its virtual functions. */
    String slot(int index) {
        return "%s-0000%d8%02x%d".formatted(name, card, (index + 4) / 8, (index + 4) % 8);
    }

    void setGpuEnabled(boolean enabled) {
        patch("sriovgpudevice/" + gpu(), "{'spec': {'enabled': " + enabled + "}}");
    }

    void enableGpu() {
        setGpuEnabled(true);
        awaitReason(gpu(), "Ready");
    }

    void ask(int slot, String type) {
        ask(slot(slot), type);
    }

    void ask(String slot, String type) {
        patch("vgpudevice/" + slot, "{'spec': {'enabled': true, 'vGPUTypeName': '" + type + "'}}");
    }

    /** As Harvester's UI does it, which also drops the type. */
    void disable(String slot) {
        patch("vgpudevice/" + slot, "{'spec': {'enabled': false, 'vGPUTypeName': null}}");
    }

    /** Fills the first slots, and waits until the scheduler can count on them. */
    void provide(int count, String type) {
        IntStream.range(0, count).forEach(slot -> ask(slot, type));
        IntStream.range(0, count).forEach(slot -> awaitReason(slot(slot), "Ready"));
        awaitAllocatable(type, count);
    }

    /** Reads the VGPUNode, which has every condition under either schema. Returns the message. */
    String awaitReason(String object, String reason) {
        AtomicReference<JsonNode> ready = new AtomicReference<>();
        eventually(() -> {
            ready.set(entry(object).at("/conditions/0"));
            assertThat(ready.get().path("reason").asText())
                    .as("%s: %s", object, ready.get())
                    .isEqualTo(reason);
        });
        return ready.get().path("message").asText();
    }

    JsonNode entry(String object) {
        return report().path("gpus")
                .valueStream()
                .flatMap(gpu -> Stream.concat(Stream.of(gpu), gpu.path("slots").valueStream()))
                .filter(entry -> entry.path("name").asText().equals(object))
                .findFirst()
                .orElse(json("{}"));
    }

    /** The object of the slot that has this vGPU. */
    String slotWith(String deviceId) {
        return report().at("/gpus/" + card + "/slots")
                .valueStream()
                .filter(slot -> slot.at("/vgpu/deviceId").asText().equals(deviceId))
                .findFirst()
                .orElseThrow()
                .path("name")
                .asText();
    }

    /** "NAME=VALUE" for the Node's keys under our prefix, in one of its maps. */
    List<String> ours(String path) {
        String prefix = "vgpu.harvesterhci.io/";
        return get("node", name)
                .at(path)
                .propertyStream()
                .filter(entry -> entry.getKey().startsWith(prefix))
                .map(entry -> entry.getKey().substring(prefix.length()) + "="
                        + entry.getValue().asText())
                .toList();
    }

    /** The indexes of the cards on which a VM has its vGPUs, once its agent has seen that. */
    List<Integer> cardsOf(Vm vm) {
        JsonNode gpus = report().path("gpus");
        return IntStream.range(0, gpus.size())
                .boxed()
                .flatMap(index -> gpus.get(index).findValuesAsText("virtualMachine").stream()
                        .filter(vm.name()::equals)
                        .map(holder -> index))
                .toList();
    }

    void awaitRole(String role) {
        eventually(() -> assertThat(report().path("role").asText()).isEqualTo(role));
    }

    JsonNode report() {
        return get("vgpunode", name).path("status");
    }

    void awaitAllocatable(String type, int count) {
        eventually(() -> assertThat(amount("allocatable", type))
                .as("allocatable " + type)
                .isEqualTo(count));
    }

    int amount(String field, String type) {
        return get("node", name)
                .path("status")
                .path(field)
                .path(resourceOf(type))
                .asInt();
    }

    /** Type by device id, from the simulator and not through the product. */
    Map<String, String> vgpus() {
        return sim("vgpus").lines().map(line -> line.split("=")).collect(toMap(pair -> pair[0], pair -> pair[1]));
    }

    String sim(String... words) {
        return ctl(Stream.concat(Stream.of("sim", name), Arrays.stream(words)).toArray(String[]::new))
                .strip();
    }

    /** Cuts the power, and waits until each VM runs again. */
    void rebootUnder(Vm... vms) {
        Arrays.stream(vms).forEach(vm -> eventually(vm::runningInstance));
        Map<Vm, String> instances = Arrays.stream(vms).collect(toMap(vm -> vm, Vm::runningInstance));
        ctl("reboot", name);
        instances.forEach((vm, before) ->
                eventually(() -> assertThat(vm.runningInstance()).isNotEqualTo(before)));
    }

    /** What has been done to the card in this boot, as "sriov-manage -e", "nvidia-smi -mig 1" or "create". */
    List<String> changesSinceBoot() {
        List<String> journal = journal();
        return journal.subList(journal.lastIndexOf("boot"), journal.size()).stream()
                .filter(line -> line.matches("(sriov-manage|nvidia-smi|create) .*")
                        && line.contains(address().substring(0, 8)))
                .map(line -> line.startsWith("create") ? "create" : line.replaceAll(" (-i )?" + address(), ""))
                .toList();
    }

    int vfCount() {
        return Integer.parseInt(Lab.onNode(name, "cat", SYSFS + "/bus/pci/devices/" + address() + "/sriov_numvfs")
                .strip());
    }

    List<String> journal() {
        return ctl("journal", name).lines().toList();
    }

    String pod(String selector) {
        return Lab.pods(SYSTEM, "--selector=" + selector, "--field-selector=spec.nodeName=" + name);
    }

    String agent() {
        return pod("app.kubernetes.io/component=agent");
    }

    void restartAgent() {
        kubectl("delete", SYSTEM, agent());
        eventually(() -> kubectl("wait", SYSTEM, agent(), "--for=condition=Ready", "--timeout=0"));
    }

    static String resourceOf(String type) {
        return "nvidia.com/" + type.replace(' ', '_');
    }
}
