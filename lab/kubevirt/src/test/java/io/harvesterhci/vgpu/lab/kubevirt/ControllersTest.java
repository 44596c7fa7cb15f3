package io.harvesterhci.vgpu.lab.kubevirt;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The stand-in against what the real virt-controller was seen to do. */
class ControllersTest implements Api {
    private static final String VM = "VirtualMachine";
    private static final String INSTANCE = "VirtualMachineInstance";
    private static final String POD = "Pod";

    private final Map<String, ObjectNode> objects = new HashMap<>();
    private final List<ObjectNode> instancesCreated = new ArrayList<>();
    private Instant now = Instant.EPOCH;
    private KubeVirtSettings settings = new KubeVirtSettings(yaml("{}"));
    private final VmController vms =
            new VmController(this, (namespace, name) -> JsonNodeFactory.instance.missingNode(), () -> now);
    private final InstanceController instances = new InstanceController(this, new LauncherPod(107), () -> now);

    @ParameterizedTest
    @CsvSource({
        "Always, deleted, restarted", "RerunOnFailure, deleted, off", "Once, deleted, restarted",
        "Always, Failed, restarted", "RerunOnFailure, Failed, restarted", "Once, Failed, kept",
        "Always, Succeeded, restarted", "RerunOnFailure, Succeeded, off", "Once, Succeeded, kept"
    })
    void theRunStrategyDecidesWhatFollowsTheEndOfAnInstance(String strategy, String end, String outcome) {
        createVm(strategy);
        setPodStatus("{phase: Running, conditions: [{type: Ready, status: 'True'}]}");
        assertThat(printableStatus()).isEqualTo("Running");

        if (end.equals("deleted")) {
            delete(objects.get(INSTANCE));
            run(1);
        } else {
            setPodStatus("phase: " + end);
        }

        String instance = objects.containsKey(INSTANCE) ? "kept" : "off";
        assertThat(instancesCreated.size() == 2 ? "restarted" : instance).isEqualTo(outcome);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Halted", "Manual"})
    void someStrategiesStartNothing(String strategy) {
        createVm(strategy);

        assertThat(instancesCreated).isEmpty();
        assertThat(printableStatus()).isEqualTo("Stopped");
    }

    @Test
    void anInstanceThatNeverRanIsRetriedAfterABackOff() {
        createVm("Always");
        setPodStatus("phase: Failed");
        run(9);
        assertThat(printableStatus()).isEqualTo("CrashLoopBackOff");
        assertThat(instancesCreated).hasSize(1);

        run(4);

        assertThat(instancesCreated).hasSize(2);
    }

    @Test
    void anInstanceIsScheduledOnItsNodeBeforeItRuns() {
        createVm("Always");
        objects.get(POD).withObject("/spec").put("nodeName", "node1");
        objects.get(POD).set("status", yaml("{phase: Running, conditions: [{type: Ready, status: 'True'}]}"));

        instances.reconcile(objects.get(INSTANCE), objects.get(POD), settings);

        ObjectNode instance = objects.get(INSTANCE);
        assertThat(Json.phase(instance)).isEqualTo("Scheduled");
        assertThat(instance.at("/status/nodeName").asText()).isEqualTo("node1");
        assertThat(instance.at("/metadata/labels/kubevirt.io~1nodeName").asText())
                .isEqualTo("node1");
        run(1);
        assertThat(printableStatus()).isEqualTo("Running");
    }

    @Test
    void aPodThatEndsWellBeforeTheGuestRanIsAFailure() {
        createVm("Once");

        setPodStatus("phase: Succeeded");

        assertThat(Json.phase(objects.get(INSTANCE))).isEqualTo("Failed");
    }

    @Test
    void permittingWakesNothingButAnnotatingTheInstanceDoes() {
        settings = new KubeVirtSettings(yaml("permittedHostDevices: {}"));
        createVm("Always");
        run(100);
        assertThat(objects.get(VM).at("/status/conditions/0/message").asText())
                .contains("GPU nvidia.com/NVIDIA_A2-4Q is not permitted");

        settings = new KubeVirtSettings(yaml("permittedHostDevices: {usb: [{resourceName: nvidia.com/NVIDIA_A2-4Q}]}"));
        run(10);
        assertThat(objects).doesNotContainKey(POD);

        objects.get(INSTANCE).withObject("/metadata/annotations").put("poke", "1");
        run(1);
        assertThat(objects).containsKey(POD);
    }

    @Test
    void theInstanceKeepsTheSchedulersFirstMessage() {
        createVm("Always");

        setPodStatus("conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: first}]");
        setPodStatus("conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: second}]");

        assertThat(printableStatus()).isEqualTo("ErrorUnschedulable");
        assertThat(objects.get(VM).at("/status/conditions/0/message").asText()).isEqualTo("first");
    }

    @Test
    void thePodAsksForWhatARealLauncherDoes() {
        createVm("Always");

        assertThat(objects.get(POD).at("/spec/containers/0/resources/requests")).isEqualTo(yaml("""
                {cpu: 100m, ephemeral-storage: 50M, memory: 1440Mi, nvidia.com/NVIDIA_A2-4Q: "1",
                 devices.kubevirt.io/kvm: "1", devices.kubevirt.io/tun: "1", devices.kubevirt.io/vhost-net: "1"}"""));
    }

    @ParameterizedTest
    @CsvSource({
        "NVIDIA A2-4Q, true, false",
        "NVIDIA_A2-4Q, true, false",
        "nvidia-746, true, false",
        "nvidia a2-4q, true, true",
        "NVIDIA A2-4Q, false, true"
    })
    void onlyAnExternalEntrySparesAnMdev(String selector, boolean external, boolean swept) {
        settings = new KubeVirtSettings(
                yaml("permittedHostDevices: {mediatedDevices: [{mdevNameSelector: %s, externalResourceProvider: %s}]}"
                        .formatted(selector, external)));

        assertThat(settings.sweeps("NVIDIA A2-4Q", "nvidia-746")).isEqualTo(swept);
    }

    @Override
    public void create(ObjectNode object) {
        object.withObject("/metadata").put("uid", UUID.randomUUID().toString());
        if (object.path("kind").asText().equals(INSTANCE)) {
            instancesCreated.add(object);
        }
        update(object);
    }

    @Override
    public void update(ObjectNode object) {
        boolean gone =
                Json.isDeleting(object) && object.at("/metadata/finalizers").isEmpty();
        objects.compute(object.path("kind").asText(), (kind, old) -> gone ? null : object);
    }

    @Override
    public void delete(ObjectNode object) {
        object.withObject("/metadata").put("deletionTimestamp", now.toString());
        update(object);
    }

    private void createVm(String strategy) {
        create(yaml("""
                kind: VirtualMachine
                metadata: {name: desktop, namespace: default}
                spec:
                  runStrategy: %s
                  template: {spec: {domain: {devices: {gpus: [{name: gpu, deviceName: nvidia.com/NVIDIA_A2-4Q}]}}}}
                """.formatted(strategy)));
        run(1);
    }

    private void setPodStatus(String status) {
        objects.get(POD).set("status", yaml(status));
        run(1);
    }

    private void run(int seconds) {
        for (int round = 0; round < 20 * seconds; round++) {
            vms.reconcile(objects.get(VM), objects.get(INSTANCE));
            if (objects.containsKey(INSTANCE)) {
                instances.reconcile(objects.get(INSTANCE), objects.get(POD), settings);
            }
            now = now.plusMillis(50);
        }
    }

    private String printableStatus() {
        return objects.get(VM).at("/status/printableStatus").asText();
    }

    private static ObjectNode yaml(String text) {
        return Json.of(new KubernetesSerialization().unmarshal("---\n" + text, Map.class));
    }
}
