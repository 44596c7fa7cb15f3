package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Guests.R8;
import static io.harvesterhci.vgpu.scenario.World.NODE;
import static io.harvesterhci.vgpu.scenario.World.Q8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.storage.CSINode;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.harvesterhci.vgpu.api.Keys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The scheduler has not seen a gated pod, so the manager has to foresee whatever else would keep it from starting. */
class NoEvictionInVainTest {
    private static final String DISK = "volumes: [{name: root, persistentVolumeClaim: {claimName: disk}}]";
    private static final String BOUND = "{metadata: {annotations: {pv.kubernetes.io/bind-completed: 'yes'}},"
            + " spec: {volumeName: pv}, status: {phase: Bound}}";

    private final Guests guests = new Guests(
                    "onDemand: {types: [A2-8Q]}, reclaimed: {onDemand: {types: [A2-8Q]}}", "a2")
            .start("spot0", "", R8)
            .start("spot1", "", R8);
    private final FakeApiServer api = guests.api;

    NoEvictionInVainTest() {
        api.edit(Node.class, NODE, "metadata: {labels: {topology.kubernetes.io/zone: a}}");
        api.edit(StorageClass.class, "now", "volumeBindingMode: Immediate");
        api.edit(StorageClass.class, "later", "volumeBindingMode: WaitForFirstConsumer");
        api.edit(StorageClass.class, "far", """
                volumeBindingMode: WaitForFirstConsumer
                allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [b]}]}]
                """);
        api.edit(StorageClass.class, "local", """
                volumeBindingMode: WaitForFirstConsumer
                provisioner: kubernetes.io/no-provisioner
                """);
    }

    private void arrive(String podSpec) {
        guests.launch("desk", Guests.SHARES, Q8);
        api.edit(
                Pod.class,
                "launcher-desk",
                "{spec: {priority: 10, schedulingGates: [{name: %s}], %s}, status: null}"
                        .formatted(Keys.SCHEDULING_GATE, podSpec));
        guests.run(15);
    }

    private void claim(String patch) {
        api.edit(PersistentVolumeClaim.class, "disk", "{metadata: {namespace: default}, spec: {}}");
        api.edit(PersistentVolumeClaim.class, "disk", patch.equals("bound") ? BOUND : patch);
    }

    private void runElsewhere(String podSpec) {
        api.edit(Node.class, "node2", "metadata: {labels: {topology.kubernetes.io/zone: b}}");
        api.edit(
                Pod.class,
                "other",
                "{metadata: {namespace: default, labels: {app: vm}}, spec: {nodeName: node2, containers: [], %s}}"
                        .formatted(podSpec));
    }

    private void assertSpared(String reason, String words) {
        assertThat(guests.evicted).isEmpty();
        assertThat(World.describe(guests.pools.capacity(Q8).at("/waiting/0")))
                .startsWith(reason)
                .contains(words);
    }

    private boolean isGated() {
        return !api.json(Pod.class, "launcher-desk").at("/spec/schedulingGates").isEmpty();
    }

    @Test
    void aVmWhoseClaimIsMissingKeepsItsGateAndIsServedOnceThatIsBound() {
        arrive(DISK);
        assertSpared("VolumeNotReady", "PersistentVolumeClaim disk does not exist");
        // Without the gate, the scheduler would preempt a VM the moment that the claim is bound.
        assertThat(isGated()).isTrue();

        api.edit(PersistentVolume.class, "pv", "spec: {}");
        claim("bound");
        assertThat(guests.run(15).evicted).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            spec: {storageClassName: now}                           | VolumeNotReady  | is not bound
            spec: {storageClassName: unknown}                       | VolumeNotReady  | is not bound
            spec: {}                                                | VolumeNotReady  | is not bound
            spec: {storageClassName: later, volumeName: pv}         | VolumeNotReady  | is not bound
            status: {phase: Lost}                                   | VolumeNotReady  | has lost its volume
            metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}   | VolumeNotReady  | is being deleted
            bound                                                   | VolumeNotReady  | has lost its volume
            spec: {storageClassName: far}                           | VolumeElsewhere | disk
            spec: {storageClassName: local}                         | VolumeElsewhere | disk
            """)
    void aClaimThatCannotBeUsed(String claim, String reason, String words) {
        claim(claim);
        arrive(DISK);

        assertSpared(reason, words);
    }

    @Test
    void aClaimThatIsBeingProvisionedForAnotherNode() {
        claim("metadata: {annotations: {volume.kubernetes.io/selected-node: node2}}");
        claim("spec: {storageClassName: later}");
        arrive(DISK);

        assertSpared("VolumeElsewhere", "disk");
    }

    @Test
    void anEphemeralVolumeWhoseClaimIsNotMadeYet() {
        arrive("volumes: [{name: scratch, ephemeral: {}}]");

        assertSpared("VolumeNotReady", "launcher-desk-scratch does not exist");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions:"
                        + " [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}]}}}",
                "{metadata: {labels: {topology.kubernetes.io/zone: b__c}}, spec: {}}",
                "spec: {csi: {driver: absent, volumeHandle: one}}",
                "spec: {csi: {driver: full, volumeHandle: one}}"
            })
    void aVolumeThatTheNodeCannotHave(String volume) {
        api.edit(CSINode.class, NODE, "spec: {drivers: [{name: full, allocatable: {count: 0}}]}");
        api.edit(PersistentVolume.class, "pv", volume);
        claim("bound");
        arrive(DISK);

        assertSpared("VolumeElsewhere", "disk");
    }

    @ParameterizedTest
    @CsvSource({"ReadWriteOnce, VolumeElsewhere", "ReadWriteOncePod, VolumeNotReady"})
    void aVolumeThatAnotherPodHasToItself(String mode, String reason) {
        api.edit(PersistentVolume.class, "pv", "spec: {accessModes: [" + mode + "]}");
        claim("bound");
        claim("spec: {accessModes: [" + mode + "]}");
        runElsewhere(DISK);
        arrive(DISK);

        assertSpared(reason, "disk");
    }

    @ParameterizedTest
    @CsvSource({
        "topology.kubernetes.io/zone, 1, DoNotSchedule, 0",
        "rack, 9, DoNotSchedule, 0",
        "topology.kubernetes.io/zone, 3, DoNotSchedule, 1",
        "topology.kubernetes.io/zone, 1, ScheduleAnyway, 1"
    })
    void aSpreadThatTheNodeWouldBreak(String key, int skew, String otherwise, int evictions) {
        runElsewhere("");
        arrive("topologySpreadConstraints: [{topologyKey: %s, maxSkew: %d, whenUnsatisfiable: %s,"
                        .formatted(key, skew, otherwise)
                + " labelSelector: {matchLabels: {app: vm}}}]");

        assertThat(guests.evicted).hasSize(evictions);
    }

    @ParameterizedTest
    @ValueSource(strings = {"bound", "spec: {storageClassName: later}", "spec: {storageClassName: local}"})
    void aVmWhoseVolumeIsFitStillGetsItsRoom(String claim) {
        api.edit(CSINode.class, NODE, "spec: {drivers: [{name: longhorn, allocatable: {count: 1}}]}");
        api.edit(PersistentVolume.class, "pv", """
                metadata: {labels: {topology.kubernetes.io/zone: a__b}}
                spec: {storageClassName: local, accessModes: [ReadWriteMany], csi: {driver: longhorn}}
                """);
        claim(claim);
        runElsewhere(DISK);
        arrive(DISK);

        assertThat(guests.evicted).hasSize(1);
    }

    @Test
    void aVmThatCannotStartTakesNoFreeVgpuFromOneThatCan() {
        guests.stop("spot1").start("old", Guests.SHARES, Q8).stop("old");
        arrive(DISK);
        guests.pools.park("next", "", Q8);

        assertThat(guests.run(15).evicted).isEmpty();
        assertThat(guests.pools.capacity(Q8).at("/waiting/1/node").asText()).isEqualTo(NODE);
    }

    @Test
    void aVmKeepsItsGateWhileItsOnlyNodeIsCordoned() {
        api.edit(Node.class, NODE, "spec: {unschedulable: true}");
        arrive("");

        assertSpared("NodeCordoned", NODE);
        assertThat(isGated()).isTrue();
    }
}
