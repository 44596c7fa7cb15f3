package io.harvesterhci.vgpu.lab.harvester.stock.passthrough;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.FakeCluster;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Bus;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Host;
import io.harvesterhci.vgpu.lab.harvester.stock.plugin.Offer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The controllers on a tree of plain files, in which a write has no effect until the test gives it one. */
class PassthroughTest {
    private static final String PORT = "0000:05:00.0";
    private static final String NAME = "node1-000005000";
    private static final String KEY = "node1-0529-0001-001002";
    private static final String VFIO = "bus/pci/drivers/vfio-pci/";

    private boolean refusesUsbRelease;
    private final FakeCluster cluster = new FakeCluster() {
        @Override
        public void delete(ObjectNode object) {
            if (refusesUsbRelease && Kind.of(object) == Kind.USB_CLAIM) {
                throw new KubernetesClientException("a VM names it");
            }
            super.delete(object);
        }
    };
    private final LocalNode node = new LocalNode("node1", cluster);
    private final Round round = new Round();

    @TempDir
    Path sysfs;

    private Host host;

    @BeforeEach
    void boot() throws IOException {
        host = new Host(sysfs);
        cluster.add(Kind.KUBEVIRT, "kubevirt", "metadata: {namespace: harvester-system}");
        for (String file : List.of(
                VFIO + "new_id",
                VFIO + "bind",
                VFIO + "unbind",
                "bus/pci/drivers/igb/bind",
                "bus/pci/drivers/igb/unbind",
                "module/vfio_pci/refcnt",
                "module/vfio_iommu_type1/refcnt")) {
            write(file, "");
        }
        nic(PORT, "enP5s0");
    }

    @Test
    void bridgesUplinksAndNicsWithVfsAreHiddenAndDiskControllersAreNot() throws IOException {
        function("0000:00:01.0", "060400");
        function("0000:03:00.0", "010700");
        nic("0000:04:00.0", "eno1");
        write("class/net/mgmt-bo/mtu", "1500");
        link("class/net/eno1/master", "class/net/mgmt-bo");
        nic("0000:04:00.1", "eno2");
        cluster.add(Kind.VLAN_CONFIG, "data", """
                metadata: {annotations: {network.harvesterhci.io/matched-nodes: '["node1"]'}}
                spec: {uplink: {nics: [eno2]}}""");
        list(Form.V1_7);
        assertThat(cluster.names(Kind.PCI_DEVICE)).containsExactly("node1-000003000", NAME);

        write("bus/pci/devices/" + PORT + "/sriov_numvfs", "2");
        list(Form.V1_7);

        assertThat(cluster.names(Kind.PCI_DEVICE)).containsExactly("node1-000003000");
    }

    @ParameterizedTest
    @CsvSource({"V1_7, intel.com/I350_GIGABIT_NETWORK_CONNECTION", "V1_8, intel.com/own"})
    void aStoredNameIsMadeAnewAndOnlyFrom18CanItBeOverridden(Form form, String resource) {
        list(form);
        cluster.edit(cluster.get(Kind.PCI_DEVICE, NAME), device -> {
            device.withObject("/metadata/annotations").put(Names.RESOURCE_OVERRIDE, "intel.com/own");
            device.withObject("/status").put("resourceName", "intel.com/stored");
        });

        list(form);

        assertThat(Json.text(cluster.get(Kind.PCI_DEVICE, NAME), "/status/resourceName"))
                .isEqualTo(resource);
    }

    @Test
    void aClaimIsPermittedBoundByIdAndServedAndItsDeletionBindsTheFirstDriver() throws IOException {
        list(Form.V1_8);
        ObjectNode claim = claim();

        assertThat(claims().reconcile(round)).isEmpty();
        assertThat(sysfs.resolve("bus/pci/drivers/igb/unbind")).hasContent(PORT);
        assertThat(sysfs.resolve(VFIO + "new_id")).hasContent("8086 1521");
        assertThat(sysfs.resolve(VFIO + "bind")).hasContent(PORT);

        bindToVfio();
        String resource = "intel.com/I350_GIGABIT_NETWORK_CONNECTION";
        assertThat(claims().reconcile(round)).containsExactly(Offer.ofVfio(Bus.PCI, resource, PORT, "7"));
        assertThat(cluster.get(Kind.CLAIM, NAME)
                        .at("/status/passthroughEnabled")
                        .asBoolean())
                .isTrue();

        assertThat(claims().release(claim)).isTrue();
        assertThat(sysfs.resolve(VFIO + "unbind")).hasContent(PORT);
        assertThat(sysfs.resolve("bus/pci/drivers/igb/bind")).hasContent(PORT);
        assertThat(permitted()).containsExactly(resource);
    }

    @ParameterizedTest
    @CsvSource({"node0-000001000, " + PORT, "node2-000001000, ''"})
    void atTheStartAClaimWithoutOwnerExposesTheDevicesOfLaterClaims(String ownerless, String unbound)
            throws IOException {
        bindToVfio();
        list(Form.V1_8);
        claim();
        cluster.add(Kind.CLAIM, ownerless, "spec: {nodeName: elsewhere}");

        claims().unbindUnclaimed();

        assertThat(sysfs.resolve(VFIO + "unbind")).hasContent(unbound);
    }

    @Test
    void aNicsNewObjectRemovesTheVfsThatExist() throws IOException {
        write("bus/pci/devices/" + PORT + "/sriov_numvfs", "2");

        new NicController(node, host).reconcile(round);

        assertThat(cluster.names(Kind.NIC)).containsExactly("node1-enp5s0");
        assertThat(sysfs.resolve("bus/pci/devices/" + PORT + "/sriov_numvfs")).hasContent("0");
    }

    @Test
    void aUsbClaimPermitsServesAndEnablesAndItsDeletionUndoesThat() throws IOException {
        ObjectNode claim = claimKey();
        UsbClaimController claims = new UsbClaimController(node, host);

        assertThat(claims.reconcile(round))
                .containsExactly(new Offer(Bus.USB, "kubevirt.io/" + KEY, KEY, "1:2", "/dev/bus/usb/001/002", true));
        assertThat(permitted()).containsExactly("kubevirt.io/" + KEY);
        assertThat(Json.text(cluster.get(Kind.USB_CLAIM, KEY), "/status/pciAddress"))
                .isEqualTo("0000:00:14.0");
        assertThat(cluster.get(Kind.USB_DEVICE, KEY).at("/status/enabled").asBoolean())
                .isTrue();

        claims.release(claim);
        assertThat(permitted()).isEmpty();
        assertThat(cluster.get(Kind.USB_DEVICE, KEY).at("/status/enabled").asBoolean())
                .isFalse();
    }

    @Test
    void aReplugMakesANewObjectAndTheOldOneStaysOnlyWhileAVmNamesIt() throws IOException {
        claimKey();
        new UsbClaimController(node, host).reconcile(round);
        write("bus/usb/devices/1-1/devnum", "3");
        refusesUsbRelease = true;

        new UsbDeviceController(node, host).reconcile(round);
        assertThat(Json.text(cluster.get(Kind.USB_DEVICE, KEY), "/status/status"))
                .isEqualTo("orphaned");

        refusesUsbRelease = false;
        new UsbDeviceController(node, host).reconcile(round);
        assertThat(cluster.names(Kind.USB_DEVICE)).containsExactly("node1-0529-0001-001003");
        assertThat(cluster.names(Kind.USB_CLAIM)).isEmpty();
    }

    private void list(Form form) {
        new PciDeviceController(form, node, host).reconcile(round);
    }

    private PciClaimController claims() {
        return new PciClaimController(Form.V1_8, node, host);
    }

    private ObjectNode claim() {
        return cluster.add(
                Kind.CLAIM, NAME, "metadata: {ownerReferences: [{name: " + NAME + "}]}\nspec: {nodeName: node1}");
    }

    private ObjectNode claimKey() throws IOException {
        String key = "devices/pci0000:00/0000:00:14.0/usb1/1-1";
        write(key + "/idVendor", "0529");
        write(key + "/idProduct", "0001");
        write(key + "/busnum", "1");
        write(key + "/devnum", "2");
        link("bus/usb/devices/1-1", key);
        write("bus/usb/devices/usb1/idVendor", "1d6b");
        new UsbDeviceController(node, host).reconcile(round);
        return cluster.add(Kind.USB_CLAIM, KEY, "metadata: {ownerReferences: [{name: " + KEY + "}]}");
    }

    private List<String> permitted() {
        return cluster.get(Kind.KUBEVIRT, "harvester-system/kubevirt").findValuesAsText("resourceName");
    }

    private void function(String address, String classCode) throws IOException {
        String directory = "bus/pci/devices/" + address;
        write(directory + "/vendor", "0x8086");
        write(directory + "/device", "0x1521");
        write(directory + "/class", "0x" + classCode);
        write("kernel/iommu_groups/7/type", "DMA");
        link(directory + "/iommu_group", "kernel/iommu_groups/7");
    }

    private void nic(String address, String name) throws IOException {
        function(address, "020000");
        String directory = "bus/pci/devices/" + address;
        write(directory + "/sriov_totalvfs", "7");
        write(directory + "/sriov_numvfs", "0");
        link(directory + "/driver", "bus/pci/drivers/igb");
        link("bus/pci/drivers/igb/" + address, directory);
        link("class/net/" + name + "/device", directory);
    }

    private void bindToVfio() throws IOException {
        Files.delete(sysfs.resolve("bus/pci/drivers/igb/" + PORT));
        link("bus/pci/devices/" + PORT + "/driver", VFIO);
        link(VFIO + PORT, "bus/pci/devices/" + PORT);
    }

    private void write(String file, String text) throws IOException {
        Files.createDirectories(sysfs.resolve(file).getParent());
        Files.writeString(sysfs.resolve(file), text);
    }

    private void link(String file, String target) throws IOException {
        Files.createDirectories(sysfs.resolve(file).getParent());
        Files.deleteIfExists(sysfs.resolve(file));
        Files.createSymbolicLink(sysfs.resolve(file), sysfs.resolve(target));
    }
}
