package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toDelete;
import static io.harvesterhci.vgpu.lab.e2e.Attempt.toPatch;
import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.apply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.patch;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/**
 * The rest of that cluster's way: the second node, whose VMs have every kind of device from stock, is taken over,
 * used, rebooted, and left to stock again.
 */
@EnabledIf(
        value = "io.harvesterhci.vgpu.lab.e2e.Lab#hasStockSchemas",
        disabledReason = "the real data has no crds/stock-devices.yaml")
class TakeOverIT extends Stock18Scenarios {
    /** One that the first node does not have. */
    private static final String TYPE = "NVIDIA L40S-24Q";

    private static final String NIC = "sriovnetworkdevice/node2-enp5s0";
    private static final String DEVICE_KINDS = "sriovgpudevices,vgpudevices,pcidevices,pcideviceclaims,"
            + "usbdevices,usbdeviceclaims,sriovnetworkdevices";

    private final HostDevice vgpu = HostDevice.pci(other.slot(0));
    private final HostDevice key = HostDevice.usb("node2-064f-2af9-001002");
    private final HostDevice vf = HostDevice.pci("node2-000005100");
    private final HostDevice disk = HostDevice.pci("node2-000006000");
    private final HostDevice twin = HostDevice.pci("node2-000016000");
    private final Vm desktop = new Vm("desktop");
    private final Vm server = new Vm("server");
    private final Vm latecomer = new Vm("latecomer");

    /** The manager stays off the first node, which is deleted on the way. */
    @Override
    List<String> lab() {
        return List.of(
                "--stock",
                "1.8",
                "--set",
                "manager.nodeSelector.kubernetes\\.io/hostname=node2",
                "node1=l40s-small,t4",
                "node2=l40s-small,l40s-small,x520,nvme,nvme,usb-key");
    }

    @Override
    void prepare() {
        eventually(() -> other.setGpuEnabled(true));
        eventually(() -> patch(NIC, "{'spec': {'numVFs': 2}}"));
        Stream.of(disk, key, vf).forEach(HostDevice::enable);
    }

    @BeforeAll
    void runVmsWithEveryKindOfDeviceUnderStock() {
        eventually(() -> other.ask(0, TYPE));
        create(desktop, vgpu, key);
        create(server, disk, vf);
        Stream.of(desktop, server).forEach(vm -> eventually(vm::runningInstance));
    }

    @AfterEach
    void neitherAVmNorTheHostHasLostADevice() {
        assertThat(other.journal()).noneMatch(line -> line.startsWith("VIOLATION"));
    }

    @Test
    @Order(6)
    void aDryRunTellsWhatTheVmsKeepAndChangesNothing() {
        String kinds = "addons,daemonsets," + DEVICE_KINDS;
        eventually(() -> assertThat(get("pcidevice", "node2-000018000")
                        .at("/status/kernelDriverInUse")
                        .asText())
                .isEqualTo("vfio-pci"));
        Map<String, String> versions = objects(kinds, "/metadata/resourceVersion");

        String plan = vgpu("take-over", "--all", "--dry-run");

        assertThat(plan)
                .contains(
                        "leaves node2",
                        "default/desktop",
                        "default/server",
                        vgpu.name(),
                        key.name(),
                        disk.name(),
                        vf.name());
        assertThat(objects(kinds, "/metadata/resourceVersion")).isEqualTo(versions);
    }

    @Test
    @Order(7)
    void takingEveryNodeOverRestartsNoVmAndKeepsObjectsNamesAndBindings() {
        List<String> instances = instancesOf(veteran, desktop, server);
        Map<String, String> objects = new HashMap<>(objects(DEVICE_KINDS, "/metadata/uid", "/status/resourceName"));
        // A disabled GPU that is passed through loses this object, and keeps its PCIDevice and its claim.
        objects.remove("SRIOVGPUDevice node2-000018000");
        List<String> journal = other.journal();

        assertThat(vgpu("take-over", "--all", "--yes"))
                .contains("The add-on has node1, node2")
                .doesNotContain("attention");

        assertThat(other.report().path("role").asText()).isEqualTo("Owner");
        assertThat(instancesOf(veteran, desktop, server)).isEqualTo(instances);
        assertThat(objects(DEVICE_KINDS, "/metadata/uid", "/status/resourceName"))
                .containsAllEntriesOf(objects);
        assertThat(other.journal()).isEqualTo(journal);
    }

    @Test
    @Order(8)
    void stocksAddonStaysEnabledWithoutPodsWhenAnUpgradeResetsItsValues() {
        assertThat(Lab.pods(SYSTEM, "--selector=" + STOCK_PODS)).isEmpty();

        Addon.STOCK.setValues("");

        assertThat(get(Addon.STOCK.object(), SYSTEM).at("/spec/enabled").asBoolean())
                .isTrue();
        kubectl("rollout", "status", SYSTEM, "--timeout=3m", STOCK_SET);
        assertThat(get(STOCK_SET, SYSTEM).at("/status/desiredNumberScheduled").asInt())
                .isZero();
        assertThat(Lab.pods(SYSTEM, "--selector=" + STOCK_PODS)).isEmpty();
    }

    /** F26. Stock has no pod left that could do the work. */
    @Test
    @Order(9)
    void aDeletedNodesObjectsGoWithTheirFinalizersThoughVmsHeldThem() {
        String slot = node.slotWith(veteran.deviceId());
        assertThat(get("pcideviceclaim", slot).at("/metadata/finalizers")).isNotEmpty();
        toDelete("vgpudevice/" + slot).isRefused("VM default/veteran");

        kubectl("delete", "node", node.name(), "--timeout=3m");
        kubectl("annotate", "vgpunode", node.name(), "vgpu.harvesterhci.io/retire=true");

        eventually(() -> assertThat(kubectl("get", DEVICE_KINDS + ",vgpunodes", "--output=name"))
                .doesNotContain("/node1")
                .contains("/node2"));
        kubectl("delete", "vm", veteran.name(), "newcomer");
        // Kubernetes would take a minute over this.
        kubectl("delete", "pods", "--all-namespaces", "--field-selector=spec.nodeName=node1", "--force");
    }

    /** P01. */
    @Test
    @Order(10)
    void aNewClaimGetsAResourceOfItsOwnAndANewVmGetsThatDevice() {
        String pooled = disk.resource();
        assertThat(twin.resource()).isEqualTo(pooled);

        twin.enable();
        eventually(() -> other.ask(1, TYPE));
        create(latecomer, twin, HostDevice.pci(other.slot(1)));

        eventually(latecomer::runningInstance);
        assertThat(twin.resource()).isEqualTo("samsung.com/" + twin.name());
        assertThat(disk.resource()).isEqualTo(pooled);
        assertThat(other.journal()).contains("open 0000:16:00.0 default_latecomer");
        eventually(() -> assertThat(latecomer.allocation().findValues(twin.resource()))
                .containsExactly(Lab.json("['" + twin.name() + "']")));
    }

    /** P02 and P11. */
    @Test
    @Order(11)
    void whatTheHostOrAVmUsesIsRefusedWithTheCauseAndListed() {
        toApply(HostDevice.pci("node2-000003000").claim()).isRefused("sda", "mounted");
        toApply(HostDevice.pci("node2-000004000").claim()).isRefused("eno1", "management network");
        toDelete(disk.claimObject()).isRefused("VM default/server");
        toDelete(key.claimObject()).isRefused("VM default/desktop");
        toPatch(NIC, "{'spec': {'numVFs': 4}}").isRefused("VM default/server");

        List<String> listed = vgpu("devices").lines().toList();
        Map.of(disk, server, vf, server, key, desktop, twin, latecomer)
                .forEach((device, vm) ->
                        assertThat(listed).anyMatch(line -> line.contains(device.name()) && line.contains(vm.name())));
    }

    /** P05. */
    @Test
    @Order(12)
    void everyVmReturnsAfterARebootAndThenNothingIsWritten() {
        other.rebootUnder(desktop, server, latecomer);

        List<String> journal = other.journal();
        assertThat(journal.subList(journal.lastIndexOf("boot"), journal.size()))
                .contains(
                        "open 0000:05:10.0 default_server",
                        "open 0000:06:00.0 default_server",
                        "open 0000:16:00.0 default_latecomer",
                        "open 1:2 default_desktop");
        Addon.awaitOurs();
        SharedLab.awaitQuiet();
    }

    /** P10. */
    @Test
    @Order(13)
    void aUsbDeviceInAnotherPortKeepsItsObjectAndResource() {
        Map<String, String> objects = objects("usbdevices,usbdeviceclaims", "/metadata/uid", "/status/resourceName");

        other.sim("usb-replug", "1-1", "1-2");

        eventually(
                () -> assertThat(key.object().at("/status/devicePath").asText()).isEqualTo("/dev/bus/usb/001/003"));
        assertThat(objects("usbdevices,usbdeviceclaims", "/metadata/uid", "/status/resourceName"))
                .isEqualTo(objects);
    }

    @Test
    @Order(14)
    void uninstallingLeavesTheVmsToStockAndOfOurMarksOnlyThoseThatItLists() {
        List<String> instances = instancesOf(desktop, server, latecomer);
        List<String> journal = other.journal();

        String told = vgpu("uninstall", "--yes");

        awaitStock();
        assertThat(told).contains("override-resource-name of PCIDevice " + twin.name(), "The add-on is removed");
        assertThat(instancesOf(desktop, server, latecomer)).isEqualTo(instances);
        assertThat(other.journal())
                .filteredOn(line -> !line.matches("override \\S+ none"))
                .isEqualTo(journal.stream()
                        .filter(line -> !line.matches("override \\S+ none"))
                        .toList());
        assertThat(Addon.ourParts()).isEmpty();
        assertThat(kubectl("get", "crds", "--output=name")).doesNotContain("vgpu.harvesterhci.io");
        assertThat(objects(
                        "nodes,vm,vmi,pods,kubevirts,daemonsets,addons," + DEVICE_KINDS,
                        "/metadata/labels",
                        "/metadata/annotations",
                        "/spec"))
                .allSatisfy((object, marks) -> assertThat(marks).as(object).doesNotContain("\"vgpu.harvesterhci.io"));
    }

    @Test
    @Order(15)
    void stockStartsVmsWithWhatWeClaimedMadeAndFoundAgain() {
        List<String> instances = instancesOf(desktop, latecomer);

        kubectl("delete", "vmi", desktop.name(), latecomer.name());

        eventually(() -> assertThat(instancesOf(desktop, latecomer)).doesNotContainAnyElementsOf(instances));
        assertThat(other.journal()).contains("open 1:3 default_desktop");
    }

    private static void create(Vm vm, HostDevice... devices) {
        String entries = Arrays.stream(devices).map(HostDevice::entry).collect(joining(", "));
        eventually(() -> apply(Vm.manifest(vm.name(), "Always", "hostDevices: [" + entries + "]")));
    }

    private static List<String> instancesOf(Vm... vms) {
        return Arrays.stream(vms).map(Vm::runningInstance).toList();
    }

    /** Some fields of each object of these kinds, by its kind and name. */
    private static Map<String, String> objects(String kinds, String... fields) {
        return get(kinds, "--all-namespaces")
                .path("items")
                .valueStream()
                .collect(toMap(
                        object -> object.path("kind").asText() + " "
                                + object.at("/metadata/name").asText(),
                        object -> Arrays.stream(fields)
                                .map(field -> object.at(field).toString())
                                .collect(joining(" "))));
    }

    private static String vgpu(String... arguments) {
        return Lab.run(Lab.concat(List.of("vgpu"), arguments).toArray(String[]::new));
    }
}
