package io.harvesterhci.vgpu.cli.poolfile;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.api.VGPUPool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolFileTest {
    private static final String HEAD = "apiVersion: vgpu.harvesterhci.io/v1alpha1\nkind: VGPUPool\n";
    private static final String POOL = HEAD + "metadata: {name: a}\nspec: {}\n";

    @TempDir
    Path folder;

    @Test
    void readsEveryFieldAndFillsInTheDefaults() throws IOException {
        List<VGPUPool> pools = read(HEAD + """
                metadata: {name: rack.a}
                spec:
                  nodeSelector:
                    matchLabels: {gpu: "true", unset: null}
                    matchExpressions: [{key: rack, operator: In, values: [a]}, {key: spare, operator: Exists}]
                  gpuSelector: {models: [L40S], pciIds: [10de:26b9], addresses: [0000:08:00.0], indexes: ["1", 2]}
                  priority: "-5"
                  mode:
                  vgpus: [{type: L40S-4Q, count: '3'}]
                  onDemand: {types: [L40S-8Q]}
                """);

        assertThat(pools.get(0).getSpec())
                .isEqualTo(new VGPUPool.Spec(
                        new VGPUPool.NodeSelector(
                                Map.of("gpu", "true"),
                                List.of(
                                        new VGPUPool.Expression("rack", "In", List.of("a")),
                                        new VGPUPool.Expression("spare", "Exists", List.of()))),
                        new VGPUPool.GpuSelector(
                                List.of("L40S"), List.of("10de:26b9"), List.of("0000:08:00.0"), List.of(1, 2)),
                        -5,
                        "EqualSize",
                        List.of(new VGPUPool.Fixed("L40S-4Q", 3)),
                        new VGPUPool.OnDemand(List.of("L40S-8Q"), "10m"),
                        null,
                        null));
    }

    @Test
    void readsWhatKubectlPrintsAndSkipsOtherKinds() throws IOException {
        List<VGPUPool> pools = read(POOL + """
                ---
                {apiVersion: v1, kind: Namespace, metadata: {name: a}}
                ---
                {apiVersion: vgpu.harvesterhci.io/v1alpha1, kind: VGPUNode, metadata: {name: a}}
                ---
                apiVersion: v1
                kind: List
                metadata: {resourceVersion: ""}
                items:
                - apiVersion: vgpu.harvesterhci.io/v1alpha1
                  kind: VGPUPool
                  metadata: {name: b, generation: 3, uid: u, creationTimestamp: "2026-01-01T00:00:00Z"}
                  spec: {mode: MIG}
                  status: {gpuCount: 2, later: true}
                """);

        assertThat(pools).map(pool -> pool.getMetadata().getName()).containsExactly("a", "b");
        assertThat(pools.get(1).getStatus()).isNull();
        assertThat(pools.get(1).getMetadata().getUid()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            vgpu: []                                                | 5 | spec has the unknown field 'vgpu'
            vgpus:¶- type: a¶  count: 1¶  size:                     | 8 | spec.vgpus[0] has the unknown field 'size'
            vgpus: {A2-4Q: 1}                                       | 5 | spec.vgpus is a map; it must be a list
            vgpus:¶- null                                           | 6 | spec.vgpus[0] is empty
            vgpus:¶- type: a                                        | 6 | spec.vgpus[0]: required property 'count'
            vgpus:¶- {type: a, count: 101}                          | 6 | '101': must have a maximum value of 100
            vgpus:¶- {type: a, count: 1.5}                          | 6 | a whole number
            vgpus:¶- {type: a, count: 010}                          | 6 | without leading zeros
            vgpus:¶- {type: '', count: 1}                           | 6 | '': must be at least 1 characters
            vgpus:¶- {type: ' ', count: 1}                          | 6 | does not match the regex pattern
            vgpus:¶- {type: a, count: 1}¶- {type: a, count: 2}      | 7 | twice
            mode: mig                                               | 5 | "EqualSize", "MixedSize", "MIG"
            mode: [MIG]                                             | 5 | it must be text
            priority: -4294967296                                   | 5 | a minimum value of -1000000
            onDemand: {}                                            | 5 | spec.onDemand: required property 'types'
            onDemand:¶  types: []¶  releaseAfter: "1m\\n"           | 7 | does not match the regex pattern
            gpuSelector:¶  pciIds: [26b9]                           | 6 | does not match the regex pattern
            nodeSelector:¶  matchLabels: {gpu: yes}                 | 6 | quote it
            nodeSelector:¶  matchLabels: {rack: 12}                 | 6 | quote it
            nodeSelector:¶  matchExpressions:¶  - {key: a, operator: In}                  | 7 | need values
            nodeSelector:¶  matchExpressions:¶  - {key: a, operator: Exists, values: [b]} | 7 | take none
            """)
    void refusesASpecThatTheApiServerWould(String spec, int line, String cause) {
        assertRefused(withSpec(spec.replace("¶", "\n")), ":" + line, cause);
    }

    @Test
    void listsAndMapsAreRefusedWithTooManyItems() {
        assertRefused(
                withSpec("gpuSelector:\n  models:" + "\n  - A2".repeat(70)),
                ":7",
                "models: must have at most 64 items");
        String labels =
                IntStream.range(0, 70).mapToObj(i -> "\n    k" + i + ": v").collect(joining());
        assertRefused(
                withSpec("nodeSelector:\n  matchLabels:" + labels),
                ":7",
                "matchLabels: must have at most 64 properties");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v1alpha1       | v1              | 1 | it must be vgpu.harvesterhci.io/v1alpha1
            kind: VGPUPool | kind: VgpuPool  | 2 | it must be VGPUPool
            kind: VGPUPool | kind: GPUPool   | 2 | it must be VGPUPool
            kind: VGPUPool | '#'             | 1 | has no kind
            kind: VGPUPool | vgpu-configs: a | 1 | vgpu import
            name: a        | name: A2        | 3 | lower-case
            name: a        | name: a.-b      | 3 | lower-case
            name: a        | nam: a          | 3 | metadata has no name
            spec: {}       | 'spec:'         | 4 | has no spec
            spec: {}       | spek: {}        | 4 | the unknown field
            """)
    void refusesAManifestThatTheApiServerWould(String good, String bad, int line, String cause) {
        assertRefused(POOL.replace(good, bad), ":" + line, cause);
    }

    @Test
    void aNameHasSixtyThreeCharactersAtMost() throws IOException {
        assertThat(read(POOL.replace("name: a", "name: " + "a".repeat(63)))).hasSize(1);
        assertRefused(POOL.replace("name: a", "name: " + "a".repeat(64)), ":3", "63 characters at most");
    }

    @Test
    void aFileNeedsAPoolAndEachNameOnce() {
        assertRefused("{apiVersion: v1, kind: List, items: []}", "", "it has no VGPUPool");
        assertRefused(POOL + "---\n" + POOL, ":8", "already on line 3");
        assertRefused(POOL + "---\nsome words", ":6", "it must be a map");
    }

    /** Fails when the CRD gains a demand that files would slip past. */
    @Test
    void theCrdAsksNothingThatIsNotChecked() throws IOException {
        JsonNode schema = new KubernetesSerialization()
                .unmarshal(PoolFileTest.class.getResourceAsStream("/crds/vgpupools.yaml"), JsonNode.class)
                .findValue("openAPIV3Schema");
        List<JsonNode> parts = partsOf(schema.at("/properties/spec")).toList();

        assertThat(schema.findValuesAsText("rule")).hasSameElementsAs(PoolSchema.RULES.keySet());
        assertThat(parts).map(part -> part.path("type").asText()).isSubsetOf("object", "array", "string", "integer");
        assertThat(schema.findValuesAsText("x-kubernetes-list-type")).containsOnly("map");
        assertThat(parts.stream().flatMap(JsonNode::propertyStream).map(Map.Entry::getKey))
                .isSubsetOf("""
                        type description default required properties additionalProperties maxProperties items maxItems
                        enum pattern minLength maxLength minimum maximum x-kubernetes-validations
                        x-kubernetes-list-type x-kubernetes-list-map-keys""".split("\\s"));
    }

    private static Stream<JsonNode> partsOf(JsonNode schema) {
        Stream<JsonNode> children = Stream.concat(
                schema.path("properties").valueStream(),
                Stream.of(schema.path("items"), schema.path("additionalProperties")));
        return Stream.concat(
                Stream.of(schema), children.filter(JsonNode::isObject).flatMap(PoolFileTest::partsOf));
    }

    private static String withSpec(String spec) {
        return POOL.replace("spec: {}\n", "spec:\n" + spec.indent(2));
    }

    private void assertRefused(String text, String line, String cause) {
        assertThatIOException()
                .isThrownBy(() -> read(text))
                .withMessageStartingWith(folder.resolve("pools.yaml") + line + ": ")
                .withMessageContaining(cause);
    }

    private List<VGPUPool> read(String text) throws IOException {
        return PoolFile.read(
                Files.writeString(folder.resolve("pools.yaml"), text).toString());
    }
}
