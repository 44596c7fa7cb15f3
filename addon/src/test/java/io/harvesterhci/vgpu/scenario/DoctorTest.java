package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.World.Q4;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.check.DoctorReport;
import io.harvesterhci.vgpu.cluster.doctor.check.Findings;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ChartObjects;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation;
import io.harvesterhci.vgpu.cluster.status.DrainBlocker;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DoctorTest {
    private static final ChartObjects RUNNING = new ChartObjects(
            List.of(parse(
                    "{spec: {template: {spec: {containers: [{args: [--kubevirt=harvester-system/kubevirt]}]}}}}",
                    Deployment.class)),
            List.of(new DaemonSet()),
            List.of(pod("manager"), pod("agent")),
            List.of(),
            List.of());

    private final World world = World.withGpuEnabled("a2").ask(Q4, 0).settle();

    private static <T> T parse(String yaml, Class<T> type) {
        return new KubernetesSerialization().convertValue(FakeApiServer.yaml(yaml), type);
    }

    private static Pod pod(String component) {
        return parse(
                "{metadata: {name: %s, namespace: ns, labels: {app.kubernetes.io/component: %s}},"
                                .formatted(component, component)
                        + " spec: {nodeName: node1}, status: {conditions: [{type: Ready, status: 'True'}]}}",
                Pod.class);
    }

    private DoctorReport examine(Map<Class<?>, ClusterSnapshot.Gap> gaps, ChartObjects installed) {
        return DoctorReport.of(findingsOf(gaps, installed));
    }

    private Findings findingsOf(Map<Class<?>, ClusterSnapshot.Gap> gaps, ChartObjects installed) {
        return new Findings(
                new ClusterSnapshot(world.harvester.cluster, gaps, Optional.of(installed), List.of(), Optional.empty()),
                Audience.COMMAND_LINE,
                world.harvester.clock.instant());
    }

    private List<String> findings() {
        return examine(Map.of(), RUNNING).findings().stream()
                .map(found -> found.check().title() + " " + found.reason())
                .toList();
    }

    private VmExplanation why(String vm) {
        return findingsOf(Map.of(), RUNNING)
                .explain(new ObjectName("default", vm))
                .orElseThrow();
    }

    @BeforeEach
    void letTheKubeletReport() {
        world.api.edit(Node.class, World.NODE, "status: {allocatable: {%s: '1'}}".formatted(Names.resource(Q4)));
    }

    @Test
    void aSoundClusterPassesEveryCheck() {
        assertThat(examine(Map.of(), RUNNING).checks())
                .hasSize(ChainLink.values().length)
                .allMatch(DoctorReport.Check::passed);
    }

    @Test
    void whatTheUserMayNotSeeIsSkippedAndNotPassed() {
        DoctorReport checkup = examine(
                Map.of(Pod.class, ClusterSnapshot.Gap.FORBIDDEN, Deployment.class, ClusterSnapshot.Gap.FORBIDDEN),
                new ChartObjects(List.of(), List.of(), List.of(), List.of(), List.of()));

        assertThat(checkup.findings()).isEmpty();
        assertThat(checkup.checks())
                .filteredOn(check -> !check.passed())
                .extracting(DoctorReport.Check::name, DoctorReport.Check::skipped)
                .containsExactly(
                        tuple(ChainLink.ADDON, "you may not list deployments"),
                        tuple(ChainLink.MANAGER, "you may not list pods"),
                        tuple(ChainLink.AGENTS, "you may not list pods"),
                        tuple(ChainLink.VMS, "you may not list pods"));
    }

    @Test
    void aKubeletThatDoesNotCountAVgpu() {
        world.api.edit(Node.class, World.NODE, "status: {allocatable: {%s: '0'}}".formatted(Names.resource(Q4)));

        assertThat(findings()).containsExactly("Kubelet NotAllocatable");
    }

    @Test
    void aKubeVirtObjectThatIsElsewhere() {
        world.api.edit(KubeVirt.class, "kubevirt", "metadata: {namespace: kubevirt}");

        assertThat(findings()).containsExactly("KubeVirt NoKubeVirt");
    }

    @Test
    void aNodeWhereHarvestersControllerWillRemoveAVgpu() {
        world.harvester.installPciDevices("v1.8.1", "");
        world.harvester.setPciDevicesPod(true);
        world.settle();

        assertThat(findings()).contains("pcidevices-controller StockMishandles");
    }

    @Test
    void aWebhookWithoutACertificate() {
        ValidatingWebhookConfiguration bare =
                parse("{metadata: {name: ours}, webhooks: [{clientConfig: {}}]}", ValidatingWebhookConfiguration.class);

        assertThat(examine(
                                Map.of(),
                                new ChartObjects(
                                        RUNNING.managers(), RUNNING.agents(), RUNNING.pods(), List.of(bare), List.of()))
                        .findings())
                .extracting(ClusterFinding::reason)
                .containsExactly("NoCertificate");
    }

    @Test
    void everyReasonThatIsNotSettledHasANextStep() {
        for (Reason reason : Reason.values()) {
            world.api.edit(
                    VGPUNode.class,
                    World.NODE,
                    "status: {conditions: [{type: Ready, reason: %s}]}".formatted(reason.code()));

            Findings found = findingsOf(Map.of(), RUNNING);
            assertThat(Stream.concat(found.faultsAndWaits().stream(), found.notes().stream()))
                    .as(reason.code())
                    .hasSize(reason.severity() == Reason.Severity.SETTLED ? 0 : 1)
                    .noneMatch(problem -> problem.nextStep().contains("own version"));
        }
    }

    @Test
    void whyFollowsAVmFromStoppedToRunningToEdited() {
        world.harvester.addVm("desk", "Halted", Q4);
        world.api.remove(VirtualMachineInstance.class, "desk");
        assertThat(why("desk").message()).contains("not running", "Halted");

        world.harvester.addVm("desk", "Always", Q4);
        world.startVm("desk", Q4);
        world.settle();
        assertThat(why("desk").message()).isEqualTo("It has " + World.slot(0) + " (" + Q4 + ") on node node1.");

        world.api.edit(VirtualMachine.class, "desk", "spec: {template: {spec: {domain: {devices: {gpus: []}}}}}");
        assertThat(why("desk").state()).isEqualTo(VmExplanation.State.NEEDS_RESTART);
    }

    @Test
    void whyNamesAMisspelling() {
        world.harvester.addVm("desk", "Always", "NVIDIA_A2_4q");
        world.api.edit(VirtualMachineInstance.class, "desk", "status: {phase: Pending, nodeName: null}");

        assertThat(why("desk").message()).contains("It is spelt \"" + Names.resource(Q4));
    }

    @Test
    void aVmThatHasEndedBlocksNoMaintenanceThoughItsNodeStillReportsIt() {
        world.harvester.addVm("desk", "Always", Q4);
        world.startVm("desk", Q4);
        ClusterCache cluster = world.settle().harvester.cluster;
        VGPUNode report = cluster.reports().get(World.NODE).orElseThrow();
        assertThat(DrainBlocker.on(report, Snapshots.of(cluster, Map.of())))
                .containsExactly(
                        new DrainBlocker("VM default/desk", List.of(World.slot(0)), List.of(Q4), false, List.of()));

        world.api.remove(VirtualMachineInstance.class, "desk");

        assertThat(DrainBlocker.on(report, Snapshots.of(cluster, Map.of()))).isEmpty();
        assertThat(DrainBlocker.on(
                        report,
                        Snapshots.of(cluster, Map.of(VirtualMachineInstance.class, ClusterSnapshot.Gap.FORBIDDEN))))
                .hasSize(1);
    }

    @Test
    void whyKnowsThatAnInstancetypeMayBringTheVgpu() {
        world.harvester.addVm("desk", "Always", Q4);
        world.api.edit(VirtualMachine.class, "desk", "spec: {instancetype: {name: gpu}, template: null}");
        assertThat(why("desk").state()).isEqualTo(VmExplanation.State.HAS_VGPUS);

        world.api.remove(VirtualMachineInstance.class, "desk");
        assertThat(why("desk").state()).isEqualTo(VmExplanation.State.STOPPED);
    }
}
