package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.json;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.summingInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two nodes of two cards each, whose kubelets report only as often as real ones do. */
@ExtendWith(KeepLogsOfFailures.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("release")
class PoolIT {
    private static final String Q4 = SharedLab.Q4;
    private static final String Q8 = SharedLab.Q8;
    private static final String ONE_CARD =
            "nodeSelector: {matchLabels: {kubernetes.io/hostname: node1}}, gpuSelector: {indexes: [0]}, ";

    private final GpuNode node = new GpuNode("node1");
    private final GpuNode other = new GpuNode("node2");
    private final Pool pool = new Pool("desktops");

    @BeforeAll
    void up() {
        Lab.start("--node-status-period", "10s", "node1=a2,a2", "node2=a2,a2");
    }

    @AfterAll
    void down() {
        ctl("down");
    }

    /** Also shows that a deleted pool releases everything. */
    @AfterEach
    void clearUp() {
        kubectl("delete", "vgpupools,resourcequotas,vm,vmi", "--all");
        eventually(() -> assertThat(types()).isEmpty());
        assertThat(kubectl("get", "events", "--field-selector=reason=UnexpectedAdmissionError"))
                .isEmpty();
        Stream.of(node, other)
                .forEach(each -> assertThat(each.journal()).noneMatch(line -> line.startsWith("VIOLATION")));
    }

    @Test
    void onePoolConfiguresTwoNodesAndANewLayoutLeavesARunningVmAlone() {
        pool.set("vgpus: [{type: A2-4Q, count: 2}]").awaitReady();
        assertThat(node.vgpus().values()).containsExactly(Q4, Q4, Q4, Q4);
        assertThat(other.vgpus().values()).containsExactly(Q4, Q4, Q4, Q4);
        Vm desk = Vm.start("desk", Q4);
        String instance = desk.runningInstance();
        eventually(() -> assertThat(pool.status().path("vgpus"))
                .isEqualTo(json("{'total': 8, 'used': 1, 'free': 7, 'creatable': 8, 'waiting': 0}")));

        String larger = "vgpus: [{type: A2-8Q, count: 1}]";
        JsonNode steps = json(Lab.attemptIn(pool.manifest(larger), "vgpu", "plan", "-f", "-", "-o", "json")
                        .succeeded())
                .at("/pools/0/steps");
        assertThat(steps.valueStream()
                        .collect(groupingBy(
                                step -> step.path("action").asText(),
                                summingInt(step -> step.path("count").asInt()))))
                .isEqualTo(Map.of("remove", 7, "wait", 1, "create", 4));
        assertThat(types()).hasSize(8);

        pool.set(larger);
        eventually(() -> assertThat(types()).containsExactlyInAnyOrder(Q4, Q8, Q8, Q8));
        assertThat(pool.awaitReason("InUse")).contains("VM default/desk");
        assertThat(desk.runningInstance()).isEqualTo(instance);

        desk.delete();
        pool.awaitReady();
        assertThat(types()).containsExactly(Q8, Q8, Q8, Q8);
    }

    /** They fill all four cards exactly, so one vGPU too many or in the wrong place would leave a VM out. */
    @Test
    void twelveVmsOfTwoSizesStartAtOnceOnEmptyCardsAndAThirteenthIsToldWhyItWaits() {
        pool.set("onDemand: {types: [A2-4Q, A2-8Q]}").awaitReady();
        long made = creations();

        apply(IntStream.range(0, 12)
                .mapToObj(index -> manifest("vm" + index, index % 3 == 1 ? Q8 : Q4))
                .collect(joining("---\n")));

        eventually(() -> assertThat(get("vmi").path("items"))
                .filteredOn(instance -> instance.at("/status/phase").asText().equals("Running"))
                .hasSize(12));
        assertThat(creations() - made).isEqualTo(12);
        assertThat(types()).hasSize(12);

        // F13 and F14.
        assertThat(apply(manifest("late", Q8))).contains("This VM cannot start now");
        eventually(() -> assertThat(SharedLab.eventsOf("late"))
                .anyMatch(event -> event.startsWith("Warning NoVGPU: No node can give it 1 x NVIDIA A2-8Q."
                                + " On node1, node2, no GPU has room until a VM stops.")
                        && event.endsWith("(NoRoom)")));
        JsonNode capacity = get("vgpucapacity", "nvidia-a2-8q").path("status");
        assertThat(capacity.path("vgpus"))
                .isEqualTo(json("{'total': 4, 'used': 4, 'free': 0, 'creatable': 0, 'waiting': 1}"));
        assertThat(capacity.path("holders")).hasSize(4);
        assertThat(capacity.at("/waiting/0/name").asText()).isEqualTo("late");
    }

    /** Each VM comes when the kubelet's last status still has the vGPU of the one before. The check is in clearUp. */
    @Test
    void noVmFailsAdmissionWhenItComesJustAsAVgpuIsReleased() {
        pool.set(ONE_CARD + "onDemand: {types: [A2-4Q], releaseAfter: 0s}").awaitReady();
        Vm vm = Vm.start("first", Q4);

        for (String reason : List.of("Disabled", "Disabling", "Disabled")) {
            String next = vm.name() + "x";
            vm.delete();
            kubectl(
                    "wait",
                    "vgpudevice/" + node.slot(0),
                    "--for=jsonpath={.status.conditions[0].reason}=" + reason,
                    "--timeout=3m");
            vm = Vm.create(next, "Once", "gpus", GpuNode.resourceOf(Q4));
            eventually(vm::runningInstance);
        }
    }

    @Test
    void aVmOfAHigherPriorityStopsNoOtherWhileItsVgpuCanBeMade() {
        pool.set(ONE_CARD + "onDemand: {types: [A2-8Q]}").awaitReady();
        kubectl("create", "priorityclass", "urgent", "--value=1000");
        Vm low = Vm.start("low", Q8);
        String instance = low.runningInstance();

        apply(manifest("high", Q8).replace("{domain:", "{priorityClassName: urgent, domain:"));

        eventually(new Vm("high")::runningInstance);
        assertThat(low.runningInstance()).isEqualTo(instance);
        assertThat(kubectl("get", "events", "--field-selector=reason=Preempted"))
                .isEmpty();
    }

    @Test
    void aResourceQuotaKeepsANamespaceFromMoreVgpusAndNoneIsMadeInVain() {
        pool.set("onDemand: {types: [A2-4Q]}").awaitReady();
        apply(contentOf(Lab.DIRECTORY.resolve("../deploy/examples/quota.yaml").toFile()));
        Vm first = Vm.start("first", Q4);

        apply(manifest("second", Q4));
        eventually(
                () -> assertThat(get("vmi", "second").path("status").toString()).contains("exceeded quota"));
        assertThat(types()).hasSize(1);

        first.delete();
        eventually(new Vm("second")::runningInstance);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mode: Mixed                                                | Unsupported value
            vgpus: [{type: A2-4Q, count: -1}]                          | spec.vgpus[0].count
            onDemand: {types: [A2-4Q], releaseAfter: soon}             | spec.onDemand.releaseAfter
            nodeSelector: {matchExpressions: [{key: a, operator: In}]} | In and NotIn need values
            """)
    void aMalformedPoolIsRefused(String spec, String words) {
        assertThat(Lab.attemptKubectl(pool.manifest(spec), "apply", "-f", "-").errors())
                .contains(words);
    }

    @Test
    void everyLayoutOfNvidiasImportsIntoAPoolThatIsAcceptedAndItsLabelSelectsOne() {
        Path layouts = Lab.REAL_DATA.resolve("vgpu-device-manager-config.yaml");
        assumeTrue(Files.exists(layouts), "the real data has no vgpu-device-manager-config.yaml");
        String text = contentOf(layouts.toFile());
        String all = Lab.attemptIn(text, "vgpu", "import", "-").succeeded();

        assertThat(Lab.attemptKubectl(all, "create", "--dry-run=server", "-f", "-")
                        .succeeded()
                        .lines())
                .hasSize(text.split("vgpu-devices:", -1).length - 1);

        apply(Lab.attemptIn(text, "vgpu", "import", "-", "--config", "A2-8Q").succeeded());
        kubectl("label", "node", other.name(), "nvidia.com/vgpu.config=A2-8Q");
        eventually(() -> assertThat(other.vgpus().values()).containsExactly(Q8, Q8, Q8, Q8));
        assertThat(node.vgpus()).isEmpty();
    }

    private static String manifest(String name, String type) {
        return Vm.manifest(name, "Once", "gpus: [{name: a, deviceName: " + GpuNode.resourceOf(type) + "}]");
    }

    private List<String> types() {
        return Stream.of(node, other)
                .flatMap(each -> each.vgpus().values().stream())
                .toList();
    }

    private long creations() {
        return Stream.of(node, other)
                .flatMap(each -> each.journal().stream())
                .filter(line -> line.startsWith("create"))
                .count();
    }
}
