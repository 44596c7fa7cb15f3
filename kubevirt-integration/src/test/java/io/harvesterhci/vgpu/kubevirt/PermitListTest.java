package io.harvesterhci.vgpu.kubevirt;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.kubevirt.v1.KubeVirt;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PermitListTest {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final Permit Q4 = new Permit(DeviceKind.MEDIATED, "NVIDIA A2-4Q", "nvidia.com/NVIDIA_A2-4Q");
    private static final Permit Q8 = new Permit(DeviceKind.MEDIATED, "NVIDIA A2-8Q", "nvidia.com/NVIDIA_A2-8Q");
    private static final Permit VF = new Permit(DeviceKind.PCI, "10de:26b9", "nvidia.com/NVIDIA_L40S-4Q");
    private static final String OTHERS = """
            mediatedDevices: [{mdevNameSelector: GRID T4-1Q, resourceName: nvidia.com/T4, futureField: [1, {a: b}]}]
            pciHostDevices: [{pciVendorSelector: "8086:1572", resourceName: intel.com/nic}]
            usb: [{resourceName: x/key, selectors: [{vendor: "46f4", product: "0001"}]}]
            futureList: [x]
            """;

    private ObjectNode stored = yaml("{metadata: {resourceVersion: '7'}, spec: {configuration: {futureSetting: 1}}}");

    @Test
    void createsTheListWithAnExternalEntry() {
        permit(Q4);

        assertThat(lists()).isEqualTo(yaml("""
                mediatedDevices:
                  - mdevNameSelector: NVIDIA A2-4Q
                    resourceName: nvidia.com/NVIDIA_A2-4Q
                    externalResourceProvider: true
                """));
        assertThat(list().entryFor(Q4)).contains(Q4);
        assertThat(list().entryFor(Q8)).isEmpty();
    }

    @Test
    void makesEveryPatchDependOnTheVersionThatWasRead() {
        assertThat(list().patchToPermit(Set.of(Q4))
                        .orElseThrow()
                        .at("/metadata/resourceVersion")
                        .asText())
                .isEqualTo("7");
        assertThat(list().patchToBlock("why")
                        .orElseThrow()
                        .at("/metadata/resourceVersion")
                        .asText())
                .isEqualTo("7");
    }

    @Test
    void doesNotCreateTheListForNothing() {
        assertThat(list().patchToPermit(Set.of())).isEmpty();
    }

    @Test
    void removesAListThatItCreatedWithItsLastEntry() {
        JsonNode before = stored.get("spec").deepCopy();
        permit(Q4, Q8);

        permit();

        assertThat(stored.get("spec")).isEqualTo(before);
        assertThat(stored.at("/metadata/annotations")).isEmpty();
    }

    @Test
    void keepsAnEmptyListThatSomeoneElseCreated() {
        setLists("{}");
        permit(Q4);

        permit();

        assertThat(lists()).isEqualTo(yaml("{}"));
    }

    @Test
    void keepsAListThatItCreatedOnceOthersUseIt() {
        permit(Q4);
        ((ObjectNode) lists()).putArray("usb").addObject().put("resourceName", "x/key");

        permit();

        assertThat(lists()).isEqualTo(yaml("usb: [{resourceName: x/key}]"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"NVIDIA A2-4Q", "NVIDIA_A2-4Q"})
    void usesButNeverClaimsAnEqualEntryOfSomeoneElse(String selector) {
        setLists("mediatedDevices: [{mdevNameSelector: %s, resourceName: %s, externalResourceProvider: true}]"
                .formatted(selector, Q4.resourceName()));

        assertThat(list().entryFor(Q4)).isPresent();
        assertThat(list().patchToPermit(Set.of(Q4))).isEmpty();
        assertThat(list().patchToPermit(Set.of())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"NVIDIA A2-4Q, nvidia.com/NVIDIA_A2-4Q", "NVIDIA A2-4Q, x/other", "other, nvidia.com/NVIDIA_A2-4Q"})
    void addsNothingBesideAnEntryThatVirtHandlerServes(String selector, String resource) {
        setLists("mediatedDevices: [{mdevNameSelector: %s, resourceName: %s}]".formatted(selector, resource));

        assertThat(list().conflictWith(Q4)).contains(new Permit(DeviceKind.MEDIATED, selector, resource));
        assertThat(list().patchToPermit(Set.of(Q4))).isEmpty();
    }

    @Test
    void repairsItsEntryWhenRemovedDuplicatedOrMadeInternal() {
        permit(Q4);
        JsonNode right = lists().deepCopy();
        String entry = "{mdevNameSelector: NVIDIA A2-4Q, resourceName: nvidia.com/NVIDIA_A2-4Q}";

        for (String damaged : List.of("[]", "[" + entry + "]", "[" + entry + ", " + entry + "]")) {
            setLists("mediatedDevices: " + damaged);
            permit(Q4);
            assertThat(lists()).isEqualTo(right);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "null", "[]", "{}", "{\"entries\":[null]}", "{\"entries\":[{\"kind\":\"PCI\"}]}"})
    void claimsNothingFromADamagedRecord(String text) {
        setLists(OTHERS);
        stored.withObject("/metadata/annotations").put(PermitRecord.ANNOTATION, text);

        permit();

        assertThat(lists()).isEqualTo(yaml(OTHERS));
    }

    @Test
    void saysWhyItIsBlockedUntilItIsNot() {
        apply(list().patchToBlock("default/vm uses x/nic"));
        assertThat(list().blockedBecause()).contains("default/vm uses x/nic");
        assertThat(list().isEnforced()).isFalse();
        assertThat(list().patchToBlock("default/vm uses x/nic")).isEmpty();

        permit(Q4);

        assertThat(list().blockedBecause()).isEmpty();
    }

    @Property
    void anyHistoryPermitsWhatIsWantedSettlesAndLeavesOthersAsTheyWere(@ForAll("histories") List<Set<Permit>> history) {
        stored = yaml("{metadata: {resourceVersion: '7'}}");
        setLists(OTHERS);

        for (Set<Permit> wanted : history) {
            apply(list().patchToPermit(wanted));
            assertThat(list().external()).isEqualTo(wanted);
            assertThat(list().patchToPermit(wanted)).isEmpty();
        }
        permit();

        assertThat(lists()).isEqualTo(yaml(OTHERS));
    }

    @Provide
    Arbitrary<List<Set<Permit>>> histories() {
        return Arbitraries.subsetOf(Q4, Q8, VF).list().ofMaxSize(5);
    }

    @ParameterizedTest
    @CsvSource({"v1.8.4, false", "1.7.0-150700.3.16.2, false", "'', false", "v1.9.0, true", "v1.10.1, true"})
    void aPassthroughEntryForTheModelConflictsOnceVirtHandlerServesItsVgpusToo(String version, boolean conflict) {
        setLists("pciHostDevices: [{pciVendorSelector: '10DE:26B9', resourceName: nvidia.com/L40S}]");
        stored.putObject("status").put("observedKubeVirtVersion", version);

        assertThat(list().conflictWith(VF).isPresent()).isEqualTo(conflict);
    }

    private PermitList list() {
        return new PermitList(YAML.convertValue(stored, KubeVirt.class));
    }

    private JsonNode lists() {
        return stored.at("/spec/configuration/permittedHostDevices");
    }

    private void setLists(String lists) {
        stored.withObject("/spec/configuration").set("permittedHostDevices", yaml(lists));
    }

    private void permit(Permit... wanted) {
        apply(list().patchToPermit(Set.of(wanted)));
    }

    private void apply(Optional<ObjectNode> patch) {
        patch.ifPresent(changes -> MergePatch.apply(stored, changes));
    }

    private static ObjectNode yaml(String text) {
        return YAML.convertValue(YAML.unmarshal("---\n" + text, Map.class), ObjectNode.class);
    }
}
