package io.harvesterhci.vgpu.kube.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceColumnDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the CRDs that the build generates. */
class CrdSchemaTest {
    @Test
    void printerColumnsAreInTheOrderOfTheirAnnotations() {
        assertThat(CrdInstaller.definitionOf(SRIOVGPUDevice.class)
                        .getSpec()
                        .getVersions()
                        .get(0)
                        .getAdditionalPrinterColumns())
                .map(CustomResourceColumnDefinition::getName)
                .containsExactly("Node", "Address", "Enabled", "Ready", "Reason", "Age", "Message");
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                SRIOVGPUDevice.class,
                VGPUDevice.class,
                MigConfiguration.class,
                PCIDevice.class,
                PCIDeviceClaim.class
            })
    void harvestersKindsHaveHarvestersFieldsAndOnlyConditionsMore(Class<? extends HasMetadata> kind)
            throws IOException {
        Path schemas = Path.of(System.getProperty("real.data"), "crds/stock-devices.yaml");
        assumeTrue(Files.exists(schemas), "the real data has no crds/stock-devices.yaml");
        List<CustomResourceDefinition> pciDevices = new KubernetesSerialization().unmarshal(Files.readString(schemas));
        CustomResourceDefinition ours = CrdInstaller.definitionOf(kind);
        CustomResourceDefinition theirs = pciDevices.stream()
                .filter(crd ->
                        crd.getMetadata().getName().equals(ours.getMetadata().getName()))
                .findFirst()
                .orElseThrow();

        assertThat(ours.getSpec().getNames()).isEqualTo(theirs.getSpec().getNames());
        assertThat(fieldsOf(ours))
                .filteredOn(field -> !field.startsWith(".status.conditions"))
                .containsExactlyInAnyOrderElementsOf(fieldsOf(theirs));
    }

    @Test
    void replacingASchemaKeepsTheFieldsAndVersionsThatOnlyItHas() {
        CustomResourceDefinition stored = new KubernetesSerialization().unmarshal("""
                spec:
                  versions:
                    - name: v1beta1
                      storage: false
                      schema:
                        openAPIV3Schema:
                          properties:
                            spec: {properties: {userName: {type: string}, team: {type: string}}}
                            status: {x-kubernetes-preserve-unknown-fields: true}
                    - {name: v1, storage: true}
                """, CustomResourceDefinition.class);
        CustomResourceDefinition ours = CrdInstaller.definitionOf(USBDeviceClaim.class);

        StoredFields.keep(stored, ours);

        assertThat(fieldsOf(ours)).contains(".spec.team string", ".spec.userName string", ".status.nodeName string");
        assertThat(ours.getSpec().getVersions())
                .map(version -> version.getName() + " " + version.getStorage())
                .containsExactly("v1beta1 false", "v1 true");
        JSONSchemaProps schema = ours.getSpec().getVersions().get(0).getSchema().getOpenAPIV3Schema();
        assertThat(schema.getProperties().get("status").getXKubernetesPreserveUnknownFields())
                .isTrue();
    }

    private static List<String> fieldsOf(CustomResourceDefinition crd) {
        return fieldsOf("", crd.getSpec().getVersions().get(0).getSchema().getOpenAPIV3Schema())
                .toList();
    }

    private static Stream<String> fieldsOf(String path, JSONSchemaProps schema) {
        if (schema.getItems() != null) {
            return fieldsOf(path + "[]", schema.getItems().getSchema());
        }
        if (schema.getProperties().isEmpty()) {
            return Stream.of(path + " " + schema.getType());
        }
        return schema.getProperties().entrySet().stream()
                .flatMap(field -> fieldsOf(path + "." + field.getKey(), field.getValue()));
    }
}
