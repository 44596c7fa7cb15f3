package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.AddonRelease.NAME;
import static io.harvesterhci.vgpu.scenario.World.Q4;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.app.Run;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.convert.PodMetadata;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code vgpu uninstall}. */
class UninstallTest {
    private static final String OURS = "\"vgpu.harvesterhci.io/";

    /** The keys that are pcidevices' own or only read, or that existing devices need. All others must go. */
    private static final Set<String> KEPT = Set.of(
            Keys.NODE_LABEL,
            Keys.PARENT_LABEL,
            Keys.PARENT_NIC_LABEL,
            Keys.INTERFACE_ANNOTATION,
            Keys.HOST_DRIVER_ANNOTATION,
            Keys.SKIP_BINDING_ANNOTATION,
            Keys.ALLOCATION_ANNOTATION,
            Keys.HARVESTER_DRIVER_OVERRIDE_ANNOTATION,
            Keys.NFD_LABELS_ANNOTATION,
            Keys.DRIVER_NEEDED_LABEL,
            Keys.OVERRIDE_RESOURCE_ANNOTATION,
            Keys.SKIP_MIG_ANNOTATION);

    private static final List<Class<?>> OTHERS_KINDS = List.of(
            Node.class,
            Pod.class,
            DaemonSet.class,
            KubeVirt.class,
            VirtualMachine.class,
            VirtualMachineInstance.class,
            SRIOVGPUDevice.class,
            VGPUDevice.class,
            MigConfiguration.class,
            PCIDevice.class,
            PCIDeviceClaim.class,
            USBDevice.class,
            USBDeviceClaim.class,
            SRIOVNetworkDevice.class);

    @TempDir
    Path directory;

    private World world = World.withGpuEnabled("a2");
    private AddonRelease release;

    @AfterEach
    void close() {
        release.close();
    }

    @Test
    void itLeavesARunningVmToPciDevicesWithWhatItsVgpuNeeds() throws IOException {
        takeOverWithAVm("v1.7.1");
        Map<String, String> vgpus = world.vgpus();
        assertThat(release.succeed("uninstall --dry-run")).contains("Lost: the pools spare");
        assertThat(release.refusalOf("uninstall")).contains("--yes");

        assertThat(release.succeed("uninstall --yes"))
                .contains("The entry for " + Names.resource(Q4), Keys.DRIVER_NEEDED_LABEL + " of Node node1")
                .endsWith("The add-on is removed.\n");

        assertLeftToPciDevices(vgpus);
        assertThat(release.succeed("uninstall")).isEqualTo("Nothing is left of the add-on.\n");
    }

    @Test
    void itMayBeInterruptedAfterEveryWrite() throws IOException {
        takeOverWithAVm("v1.7.1");
        Map<String, String> vgpus = world.vgpus();
        AtomicInteger writes = new AtomicInteger();
        release.terminal.api.failure = write -> writes.incrementAndGet() > 1 ? 500 : 0;

        int runs = 1;
        while (release.vgpu("uninstall --yes").exitCode() != 0) {
            assertThat(writes.getAndSet(0))
                    .as("it ends only for a failed write")
                    .isGreaterThan(1);
            assertThat(++runs).isLessThan(30);
        }

        assertThat(runs).isGreaterThan(10);
        assertLeftToPciDevices(vgpus);
    }

    @Test
    void itLetsPciDevicesInWhenTheAddOnIsOffAlready() throws IOException {
        takeOverWithAVm("v1.7.1");
        Map<String, String> vgpus = world.vgpus();
        world.api.edit(Addon.class, NAME, "{metadata: {labels: null}, spec: {enabled: false}}");
        release.react();
        world.disable(0);
        assertThat(release.refusalOf("uninstall --yes")).contains("would remove " + World.slot(0));
        world.ask(Q4, 0);

        release.succeed("uninstall --yes");

        assertLeftToPciDevices(vgpus);
    }

    @Test
    void everyKeyIsRemovedOrListedAsKept() throws IOException, IllegalAccessException {
        release = new AddonRelease(world, directory).besidePciDevices("v1.8.1");
        release.uninstall();
        world.api.remove(Addon.class, NAME);
        ObjectNode patch = Patches.empty();
        patch.putObject("spec");
        for (Field key : Keys.class.getFields()) {
            String name = (String) key.get(null);
            Patches.labels(patch).put(name, "x");
            Patches.annotations(patch).put(name, "x");
        }
        List<Class<?>> kinds =
                OTHERS_KINDS.stream().filter(kind -> kind != DaemonSet.class).toList();
        kinds.forEach(kind -> world.api.edit(kind, "marked", patch));

        release.succeed("uninstall --yes");

        for (Class<?> kind : kinds) {
            JsonNode metadata = world.api.json(kind, "marked").path("metadata");
            Set<String> left = Stream.of("labels", "annotations")
                    .flatMap(field -> metadata.path(field).propertyStream())
                    .map(Map.Entry::getKey)
                    .collect(Collectors.toCollection(HashSet::new));
            if (kind == VirtualMachine.class || kind == VirtualMachineInstance.class) {
                assertThat(left).as("what its owner wrote").containsAll(PodMetadata.PREFERENCE_ANNOTATIONS);
                left.removeAll(PodMetadata.PREFERENCE_ANNOTATIONS);
            }
            assertThat(left).as(kind.getSimpleName()).isSubsetOf(KEPT);
        }
    }

    @Test
    void withoutPciDevicesItRefusesUnderAVmAndThenLeavesNothing() throws IOException {
        release = new AddonRelease(world, directory);
        startVm();
        world.api.edit(Node.class, World.NODE, "metadata: {finalizers: [wrangler.cattle.io/node-remove, other]}");

        assertThat(release.refusalOf("uninstall --yes")).contains("VM default/desktop", "no pcidevices-controller");
        world.stopVm("desktop");
        world.api.remove(VirtualMachineInstance.class, "desktop");
        world.disable(0).settle().setGpuEnabled(false);
        world.settle();

        assertThat(release.succeed("uninstall --yes")).doesNotContain("Kept");
        assertThat(othersObjects())
                .doesNotContain(OURS, "wrangler", Keys.DRIVER_NEEDED_LABEL)
                .contains("[\"other\"]");
        assertThat(world.permitList().isMissingNode()).isTrue();
        assertThat(release.terminal.api.deletedCrds).contains("vgpudevices.devices.harvesterhci.io");
    }

    @ParameterizedTest
    @CsvSource({
        "v1.8.1, EqualSize, does not know the interface mdev-vf",
        "v1.7.1, MixedSize, does not know the mode MixedSize"
    })
    void itRefusesWhileAVmHoldsWhatPciDevicesDoesNotKnow(String tag, String mode, String cause) throws IOException {
        world.setMode(mode).settle();
        takeOverWithAVm(tag);

        assertThat(release.refusalOf("uninstall --yes")).contains(World.slot(0) + " (VM default/desktop)", cause);
        assertThat(release.succeed("hand-back --all --dry-run")).contains(cause);
    }

    @Test
    void aPciDevicesFromEightKeepsItsVgpusClaimsAndLosesThePlaceholders() throws IOException {
        world = new World("l40s").on(Kernel.VENDOR_VFIO).enableGpu();
        world.ask("NVIDIA L40S-4Q", 0).settle();
        release = new AddonRelease(world, directory).besidePciDevices("v1.8.1");
        release.succeed("take-over --all --yes");
        release.terminal.api.afterWrite = () -> {
            release.react();
            if (!world.managerUp && world.api.json(Addon.class, NAME).isObject()) {
                world.annotate(PCIDevice.class, "on-demand-x", Keys.PLACEHOLDER_ANNOTATION, "NVIDIA L40S-8Q");
            }
        };

        assertThat(release.succeed("uninstall --yes")).contains("of PCIDevice " + World.slot(0));

        assertThat(world.api.store(PCIDevice.class).list())
                .map(Metadata::nameOf)
                .containsExactly(World.slot(0));
        assertThat(world.api.store(PCIDeviceClaim.class).list())
                .map(Metadata::nameOf)
                .containsExactly(World.slot(0));
    }

    @Test
    void aPlainHelmReleaseIsRemovedWithTheCommandsThatItPrints() throws IOException {
        takeOverWithAVm("v1.7.1");
        Map<String, String> vgpus = world.vgpus();
        world.api.remove(Addon.class, NAME);

        assertThat(release.vgpu("uninstall --yes").output()).contains("--set-json 'ownedNodes=\"\"'");
        release.upgrade(List.of());
        release.react();
        assertThat(release.vgpu("uninstall --yes").output())
                .contains("helm uninstall harvester-vgpu --namespace harvester-system\n");
        release.uninstall();
        release.succeed("uninstall --yes");

        assertLeftToPciDevices(vgpus);
    }

    @Test
    void aMissingRightIsNamedBeforeAnythingIsWritten() throws IOException {
        takeOverWithAVm("v1.7.1");
        release.terminal.api.forbidden.add("delete customresourcedefinitions");

        assertThat(release.refusalOf("uninstall --yes")).contains("may not delete customresourcedefinitions");
    }

    @Test
    void aVmThatCannotBeEditedHoldsNothingElseUp() throws IOException {
        takeOverWithAVm("v1.7.1");
        release.terminal.api.failure = write -> write.equals("PATCH virtualmachines") ? 400 : 0;

        Run run = release.vgpu("uninstall --yes");

        assertThat(run.exitCode()).isOne();
        assertThat(run.errors()).contains("VirtualMachine default/desktop: error 400");
        assertThat(release.terminal.api.deletedCrds).hasSize(3);
    }

    private void takeOverWithAVm(String tag) throws IOException {
        startVm();
        release = new AddonRelease(world, directory).besidePciDevices(tag);
        release.succeed("take-over --all --yes");
        world.api.edit(VGPUPool.class, "spare", "spec: {nodeSelector: {matchLabels: {rack: b}}}");
        world.api.edit(
                Pod.class, "gated", "{metadata: {namespace: default}, spec: {schedulingGates: [{name: theirs}]}}");
        world.settle();
        release.terminal.api.afterWrite = () -> {
            boolean wasUp = world.managerUp;
            release.react();
            if (wasUp && !world.managerUp) {
                world.annotate(VirtualMachine.class, "desktop", Keys.LAST_BOOT_ANNOTATION, "x");
                world.api.edit(
                        Pod.class,
                        "gated",
                        "spec: {schedulingGates: [{name: theirs}, {name: %s}]}".formatted(Keys.SCHEDULING_GATE));
            }
        };
    }

    private void startVm() {
        world.ask(Q4, 0).settle().startVm("desktop", Q4);
        world.harvester.addVm("desktop", "Always", Q4);
        world.settle();
    }

    private void assertLeftToPciDevices(Map<String, String> vgpus) {
        assertThat(othersObjects())
                .doesNotContain(OURS, "nodeAffinity")
                .contains("[{\"name\":\"theirs\"}]", Keys.DRIVER_NEEDED_LABEL);
        assertThat(release.hasPciDevicesPod()).isTrue();
        assertThat(world.vgpus()).isEqualTo(vgpus);
        assertThat(world.permitted()).containsExactly(Q4);
        assertThat(world.api.list("VirtualMachineInstance")).hasSize(1);
        assertThat(world.api.list("Addon")).isEmpty();
        assertThat(world.api.list("Lease")).isEmpty();
        assertThat(release.terminal.api.deletedCrds)
                .hasSize(3)
                .allMatch(name -> name.endsWith(".vgpu.harvesterhci.io"));
    }

    private String othersObjects() {
        return OTHERS_KINDS.stream()
                .map(kind -> world.api.list(kind.getSimpleName()).toString())
                .collect(joining());
    }
}
