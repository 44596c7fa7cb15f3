package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDelete;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDisable;
import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.patch;
import static io.harvesterhci.vgpu.lab.e2e.StoredRelease.objects;
import static io.harvesterhci.vgpu.lab.e2e.StoredRelease.send;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * An upgrade from release 0.1.0 under running VMs. The lab has no image of that release, so today's add-on first brings
 * hardware and VMs to where they were, and is then replaced by everything that the release had stored.
 */
@ExtendWith(KeepLogsOfFailures.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class UpgradeIT {
    private static final String SPECIFIED = "SRIOVGPUDevice|VGPUDevice|MigConfiguration|VGPUPool";
    private static final String OURS = SPECIFIED + "|VGPUNode|VGPUCapacity";
    private static final String SECRET = "secret/harvester-vgpu-webhook";
    private static final String NEXT_VERSION = "99.0.0";

    private static final String DRIVE = "node1-000006000";

    /** The release had no passthrough, and called a type "on demand" of which a pool only kept a reclaimed vGPU. */
    private static final List<String> CHANGED = List.of(
            "VGPUNode node1.status.features was [\"Topology\",\"Reclaim\"],"
                    + " and is [\"Topology\",\"Reclaim\",\"Passthrough\"]",
            "VGPUPool desktops.status.types[3].onDemand was true, and is false",
            "VGPUPool desktops.status.types[4].onDemand was true, and is false",
            "VGPUCapacity nvidia-a2-8q.status.pools was [\"desktops\"], and is absent",
            "VGPUCapacity nvidia-a2-8q-reclaimed.status.pools was [\"desktops\"], and is absent");

    private final GpuNode node = new GpuNode("node1");
    private Map<Vm, String> instances;
    private List<String> journal;
    private String certificate;

    @BeforeAll
    void up() {
        Lab.start("--addon-off", "node1=a2-small,a100-small,l40s-small,t4-small,connectx6,nvme");
    }

    @AfterAll
    void down() {
        ctl("down");
    }

    @Test
    @Order(1)
    void theStoredSpecsGiveTheSameVgpusToTheSameVms() throws IOException {
        Map<String, String> vgpus = new HashMap<>();
        Map<Vm, String> held = new HashMap<>();
        for (JsonNode vgpu : objects("VGPUNode").get(0).findValues("vgpu")) {
            vgpus.put(vgpu.path("deviceId").asText(), vgpu.path("type").asText());
            vgpu.findValuesAsText("virtualMachine")
                    .forEach(vm -> held.put(new Vm(vm), vgpu.path("deviceId").asText()));
        }
        StoredRelease.installCrds();
        // The pool makes its own vGPUs, and none is made in a slot that is out of service already.
        List<JsonNode> specs = objects(SPECIFIED).stream()
                .filter(object -> !object.at("/metadata/annotations").has("vgpu.harvesterhci.io/pool-type"))
                .toList();
        specs.forEach(
                object -> object.withObject("/metadata/annotations").remove("vgpu.harvesterhci.io/out-of-service"));
        send(specs, "create");

        Addon.OURS.edit(JsonNodeFactory.instance
                .objectNode()
                .put("enabled", true)
                .put("valuesContent", StoredRelease.values())
                .toString());
        Addon.awaitOurs();
        new Pool("desktops").awaitReady();
        send(objects("VirtualMachine"), "create");

        held.keySet().forEach(vm -> eventually(vm::runningInstance));
        eventually(() -> assertThat(node.vgpus()).isEqualTo(vgpus));
        assertThat(held)
                .hasSize(6)
                .allSatisfy((vm, id) -> assertThat(vm.deviceId()).isEqualTo(id));
        instances = held.keySet().stream().collect(toMap(vm -> vm, Vm::runningInstance));
        eventually(() -> assertThat(node.journal())
                .filteredOn(line -> line.startsWith("open"))
                .hasSize(6));
        journal = node.journal();
    }

    /** F10. */
    @Test
    @Order(2)
    void switchingOffUnderVmsTakesForceAndLeavesAllButTheAddOnItself() {
        certificate = get(SECRET, SYSTEM).at("/data/current.pem").asText();
        List<JsonNode> specs = live(objects(SPECIFIED + "|KubeVirt")).findValues("spec");
        toDisable(Addon.OURS.object()).isRefused("VM default/desk", "vgpu.harvesterhci.io/force-disable=true");
        toDelete(Addon.OURS.object()).isRefused("VM default/desk");

        Addon.OURS.forceOff();

        eventually(() -> assertThat(Addon.ourParts() + node.agent()).isEmpty());
        assertThat(live(objects(SPECIFIED + "|KubeVirt")).findValues("spec")).isEqualTo(specs);
        assertUndisturbed();
    }

    @Test
    @Order(3)
    void theUpgradeDisturbsNoVmBindsAndUnbindsNothingAndKeepsEveryObjectWhole() {
        // The release ignored a claim, and a function that someone had given to vfio-pci.
        Lab.apply(StockScenarios.passthroughClaim(DRIVE, node.name(), "0000:06:00.0"));
        node.sim("bind", "0000:00:13.0", "vfio-pci");
        journal = node.journal();
        String drivers = node.sim("devices");
        putTheStoredReleaseInPlace();
        assertThat(differences())
                .as("before the upgrade")
                .allMatch(difference -> difference.startsWith("Node node1.status"));
        List<String> uids =
                live(objects(OURS)).findValuesAsText("uid").stream().distinct().toList();
        Path www = Lab.STATE.resolve("www");
        Command.run(
                        "",
                        List.of(
                                Lab.DIRECTORY.resolve("../deploy/package").toString(),
                                "--no-build",
                                "--version",
                                NEXT_VERSION,
                                "--registry",
                                "localhost",
                                "--url",
                                "http://127.0.0.1:8080/charts",
                                "--out",
                                www.toString()))
                .succeeded();
        ctl(
                "import",
                www.resolve("harvester-vgpu-" + NEXT_VERSION + "-image.tar").toString());

        Addon.OURS.edit("{'enabled': true, 'version': '" + NEXT_VERSION + "'}");
        Addon.awaitOurs();

        assertThat(Lab.run("helm", "history", SYSTEM, Addon.OURS.name())).contains("superseded", "Upgrade complete");
        // The stored report has no such field, so this one is today's.
        eventually(() -> assertThat(node.report().has("bootId")).isTrue());
        eventually(() -> assertThat(get("pcideviceclaim", DRIVE)
                        .at("/status/conditions/0/reason")
                        .asText())
                .isEqualTo("Suspended"));
        assertThat(node.sim("devices")).isEqualTo(drivers);
        kubectl("delete", "pcideviceclaim", DRIVE);

        eventually(() -> assertThat(differences()).isEqualTo(CHANGED));
        assertThat(uids).containsAll(live(objects(OURS)).findValuesAsText("uid"));
        assertUndisturbed();
    }

    @ParameterizedTest
    @CsvSource({"DaemonSet, harvester-vgpu-agent", "Deployment, harvester-vgpu-manager"})
    @Order(4)
    void theStoredValuesHaveTheSameEffect(String kind, String name) {
        JsonNode then = StoredRelease.podOf(kind);
        JsonNode now = get(kind, SYSTEM, name).at("/spec/template/spec");

        assertThat(now.at("/containers/0/image").asText()).isEqualTo("localhost/harvester-vgpu:" + NEXT_VERSION);
        assertThat(now.at("/containers/0/args")).containsAll(then.at("/containers/0/args"));
        assertThat(List.of("/containers/0/resources", "/nodeSelector", "/priorityClassName"))
                .allSatisfy(field -> assertThat(now.at(field)).isEqualTo(then.at(field)));
    }

    @Test
    @Order(5)
    void heldVgpusAreGuardedAndTheIdleOneIsServed() {
        toDisable("vgpudevice/node1-000018004").isRefused("VM default/training");
        eventually(() -> assertThat(kubectl("vgpu", "doctor")).contains("No findings."));
        assertUndisturbed();

        Vm newcomer = Vm.start("newcomer", "GRID T4-4A");

        assertThat(node.vgpus()).containsEntry(newcomer.deviceId(), "GRID T4-4A");
    }

    /** Its private key was not kept, so the Secret gets the certificate from before, in the one field that it had. */
    private void putTheStoredReleaseInPlace() {
        // The kernel numbers IOMMU groups as they come. An agent takes another number for a vGPU that was made anew.
        Map<JsonNode, JsonNode> groups = node.report().findValues("vgpu").stream()
                .collect(toMap(vgpu -> vgpu.get("deviceId"), vgpu -> vgpu.get("iommuGroup")));
        List<JsonNode> ours = objects(OURS);
        ours.stream()
                .flatMap(object -> object.findParents("iommuGroup").stream())
                .forEach(vgpu -> ((ObjectNode) vgpu).set("iommuGroup", groups.get(vgpu.get("deviceId"))));
        StoredRelease.installCrds();
        send(ours, "create");
        send(ours, "apply", "--server-side", "--subresource=status");
        send(objects("KubeVirt|VirtualMachine|Node"), "apply", "--server-side", "--force-conflicts");
        StoredRelease.installChart();
        patch(SECRET, "{'data': {'current.pem': '" + certificate + "'}}");
    }

    private void assertUndisturbed() {
        assertThat(node.journal()).isEqualTo(journal);
        assertThat(instances)
                .allSatisfy((vm, instance) -> assertThat(vm.runningInstance()).isEqualTo(instance));
    }

    private static List<String> differences() {
        List<JsonNode> stored = objects(".*");
        JsonNode live = live(stored);
        return IntStream.range(0, stored.size())
                .boxed()
                .flatMap(index -> {
                    JsonNode object = stored.get(index);
                    String name = object.path("kind").asText() + " "
                            + object.at("/metadata/name").asText();
                    return StoredRelease.differences(name, object, live.path(index)).stream();
                })
                .toList();
    }

    /** In the same order. */
    private static JsonNode live(List<JsonNode> objects) {
        return json(send(objects, "get", "--output=json")).path("items");
    }
}
