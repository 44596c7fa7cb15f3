package io.harvesterhci.vgpu.lab.kernel;

import static io.harvesterhci.vgpu.lab.kernel.Host.Model.T4;
import static io.harvesterhci.vgpu.lab.kernel.HostContract.function;
import static io.harvesterhci.vgpu.lab.kernel.PassthroughScenarios.FIRST_OF_GROUP;
import static io.harvesterhci.vgpu.lab.kernel.PassthroughScenarios.KEPT_VF;
import static io.harvesterhci.vgpu.lab.kernel.PassthroughScenarios.KEY;
import static io.harvesterhci.vgpu.lab.kernel.PassthroughScenarios.KEY_RESOURCE;
import static io.harvesterhci.vgpu.lab.kernel.PassthroughScenarios.MOUNTED_DRIVE;
import static io.harvesterhci.vgpu.lab.kernel.PassthroughScenarios.SECOND_OF_GROUP;
import static io.harvesterhci.vgpu.lab.kernel.PassthroughScenarios.VF_SETTINGS;
import static io.harvesterhci.vgpu.lab.kernel.PassthroughScenarios.resourceOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.harvesterhci.vgpu.lab.kernel.Host.Model;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** What comes back after a reboot, of all that the earlier scenarios have left, and a boot without an IOMMU. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class BootScenarios {
    private final GuestNode node;

    BootScenarios(GuestNode node) {
        this.node = node;
    }

    @Test
    @Order(1)
    void aRebootBringsBackTheSameVgpus() throws IOException {
        Map<Model, String> ids = new EnumMap<>(Model.class);
        for (Model model : Model.values()) {
            ids.put(model, node.cluster.entry(model.slot()).at("/vgpu/deviceId").asText());
        }
        node.reboot();
        assertThat(node.vgpusInTheKernel()).isEmpty();
        assertThat(node.host.list("bus/pci/drivers")).doesNotContain("vfio-pci");
        assertThat(node.host.vfSettingsOf("eth1")).isEmpty();

        node.startAgent();

        ids.forEach((model, id) -> node.awaitAdvertised(model.resource(), id, "Healthy"));
        assertThat(node.vgpusInTheKernel()).containsExactlyInAnyOrderElementsOf(ids.values());
    }

    // P05, P12
    @Test
    @Order(2)
    void itAlsoBringsBackVfsWithTheirSettingsAndBindingsButSparesTheDiskThatIsNotYetMounted() throws IOException {
        List<String> claimed = List.of(KEPT_VF, FIRST_OF_GROUP, SECOND_OF_GROUP);

        claimed.forEach(address -> node.awaitAdvertised(resourceOf(address), address, "Healthy"));
        node.awaitAdvertised(KEY_RESOURCE, KEY, "Healthy");

        assertThat(node.host.list("bus/pci/drivers/vfio-pci"))
                .filteredOn(name -> name.startsWith("0000:"))
                .isEqualTo(claimed);
        assertThat(node.host.vfSettingsOf("eth1")).isEqualTo(VF_SETTINGS);
        assertThat(node.host.linkName(function(MOUNTED_DRIVE) + "driver")).isEqualTo("nvme");
        node.allocateAndOpen(resourceOf(KEPT_VF), KEPT_VF).close();
    }

    @Test
    @Order(3)
    void disablingAGpuRemovesItsVgpusAndItsVirtualFunctions() throws IOException {
        node.setGpusEnabled(false);

        List.of(Model.values()).forEach(model -> node.awaitReason(model.gpu(), "Disabled"));
        assertThat(node.vgpusInTheKernel()).isEmpty();
        assertThat(node.host.list("bus/pci/devices")).noneMatch(address -> address.matches("0000:0[1-3]:1.*"));
    }

    @Test
    @Order(4)
    void withoutAnIommuOnlyAnMdevOnTheGpuItselfWorks() throws IOException {
        node.boot("no-iommu");
        String id = UUID.randomUUID().toString();

        JsonNode gpus = new ObjectMapper()
                .readTree(node.guest.run("vgpu inspect -o json 2>/dev/null"))
                .path("gpus");

        assertThat(gpus).map(gpu -> gpu.path("reason").textValue()).containsExactly("NoIOMMU", null, "NoIOMMU");
        node.host.write(
                "bus/pci/devices/" + node.host.addressOf(T4) + "/mdev_supported_types/" + T4.typeId + "/create", id);
        node.host.open(id).run();
    }
}
