package io.harvesterhci.vgpu.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A form must say what its CRD, or the chart, says. */
class DriftTest {
    private static final Path CHART = Path.of("../deploy/chart/harvester-vgpu");
    private static final Path CRDS = Path.of("../addon/src/main/resources/crds");
    private static final List<String> KEYWORDS = List.of(
            "type",
            "enum",
            "default",
            "required",
            "pattern",
            "minimum",
            "maximum",
            "minLength",
            "maxLength",
            "maxItems",
            "maxProperties");

    /** What the agent sets, and what the console fills in. */
    private static final Set<String> NOT_ASKED =
            Set.of("address", "nodeName", "gpuAddress", "parentGPUDeviceAddress", "id");

    @Test
    void theFormHasEveryValueOfTheChartWithItsDefault() throws IOException {
        assertThat(defaultsOf(FormSchema.VALUES.read()))
                .isEqualTo(
                        new YAMLMapper().readTree(CHART.resolve("values.yaml").toFile()));
    }

    @Test
    void theChartsGeneratedFilesAreCurrent() throws IOException {
        Path fresh = Files.createDirectories(Path.of("target/chart"));
        Files.writeString(fresh.resolve("values.schema.json"), ChartFiles.valuesSchema());
        Files.writeString(fresh.resolve("questions.yaml"), ChartFiles.questions());

        for (String file : List.of("values.schema.json", "questions.yaml")) {
            assertThat(CHART.resolve(file))
                    .as("run: cp ui-schema/target/chart/* deploy/chart/harvester-vgpu/")
                    .hasSameTextualContentAs(fresh.resolve(file));
        }
    }

    @Test
    void aPatternOfTheValuesIsTheOneThatTheTemplatesCheck() throws IOException {
        String templates = Files.readString(CHART.resolve("templates/_helpers.tpl"))
                + Files.readString(CHART.resolve("templates/manager.yaml"));

        assertThat(FormSchema.VALUES.read().findValuesAsText("pattern"))
                .filteredOn(pattern -> pattern.endsWith("$"))
                .isNotEmpty()
                .allSatisfy(pattern -> assertThat(templates).contains('"' + pattern + '"'));
    }

    @ParameterizedTest
    @EnumSource(names = {"GPU", "VGPU", "MIG", "POOL"})
    void aFormHasTheFieldsAndLimitsOfItsCrd(FormSchema form) throws IOException {
        ObjectNode schema = form.read();
        JsonNode crd = new KubernetesSerialization()
                .unmarshal(
                        Files.readString(
                                CRDS.resolve(schema.at("/x-object/plural").asText() + ".yaml")),
                        JsonNode.class);
        ObjectNode spec = JsonNodeFactory.instance.objectNode();
        schema.path("properties").forEach(field -> {
            String path = field.path("x-path").asText();
            if (path.startsWith("/spec/")) {
                spec.set(path.substring("/spec/".length()), field);
            }
        });

        assertThat(schema.at("/x-object/kind")).isEqualTo(crd.at("/spec/names/kind"));
        assertThat(schema.at("/x-object/apiVersion").asText())
                .isEqualTo(crd.at("/spec/group").asText() + "/"
                        + crd.at("/spec/versions/0/name").asText());
        assertSameFields("spec", spec, crd.at("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties"));
    }

    @Test
    void theFormOfAVmHasFieldsThatKubeVirtHas() throws IOException {
        Path real = Path.of(System.getProperty("real.data"), "crds/virtualmachine.yaml");
        assumeTrue(Files.exists(real), "KubeVirt's own CRD is not here");
        JsonNode gpus = FormSchema.VM.read().at("/properties/gpus");
        JsonNode theirs = new YAMLMapper()
                .readTree(real.toFile())
                .at("/spec/versions/0/schema/openAPIV3Schema"
                        + gpus.path("x-path").asText().replace("/", "/properties/") + "/items/properties");

        assertThat(gpus.at("/items/properties").properties())
                .isNotEmpty()
                .allSatisfy(field -> assertThat(theirs.path(field.getKey()).path("type"))
                        .isEqualTo(field.getValue().path("type")));
    }

    @ParameterizedTest
    @EnumSource
    void everyFieldHasATitle(FormSchema form) {
        assertThat(form.read().findValues("properties")).isNotEmpty().allSatisfy(DriftTest::assertTitled);
    }

    private static void assertTitled(JsonNode fields) {
        fields.forEachEntry((name, field) -> {
            assertThat(field.path("title").asText()).as(name).isNotEmpty();
            field.findValues("properties").forEach(DriftTest::assertTitled);
        });
    }

    private static void assertSameFields(String path, JsonNode form, JsonNode crd) {
        assertThat(form.propertyStream().map(Map.Entry::getKey))
                .as(path)
                .containsExactlyInAnyOrderElementsOf(crd.propertyStream()
                        .map(Map.Entry::getKey)
                        .filter(name -> !NOT_ASKED.contains(name))
                        .toList());
        form.forEachEntry((name, field) -> assertSame(path + "." + name, field, crd.path(name)));
    }

    /** A form may be stricter, or suggest a value, only where the CRD says nothing. */
    private static void assertSame(String path, JsonNode form, JsonNode crd) {
        KEYWORDS.stream()
                .filter(crd::has)
                .forEach(word ->
                        assertThat(form.path(word)).as(path + ": " + word).isEqualTo(crd.path(word)));
        assertSameFields(path, form.path("properties"), crd.path("properties"));
        Stream.of("items", "additionalProperties")
                .filter(crd::has)
                .forEach(part -> assertSame(path + "[]", form.path(part), crd.path(part)));
    }

    /** The default of a field, or of a group those of its fields. */
    private static JsonNode defaultsOf(JsonNode schema) {
        if (!schema.has("properties")) {
            return schema.path("default");
        }
        ObjectNode defaults = JsonNodeFactory.instance.objectNode();
        schema.path("properties").forEachEntry((name, field) -> {
            JsonNode value = defaultsOf(field);
            if (!value.isMissingNode()) {
                defaults.set(name, value);
            }
        });
        return defaults;
    }
}
