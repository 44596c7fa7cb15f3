package io.harvesterhci.vgpu.kube.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.javaoperatorsdk.operator.OperatorException;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The real SDK and client, against a server on the loopback interface. */
@Timeout(30)
class ControllersTest {
    private final AtomicLong nanos = new AtomicLong();
    private final Watch<Node> nodes = Watch.of(Node.class);
    private final NodePasses reconciler = new NodePasses(nodes, Pacing.none());
    private final List<String> passes = reconciler.passes;
    private final Semaphore mayEnd = reconciler.mayEnd;
    private final AtomicReference<String> lease = new AtomicReference<>();
    private LoopbackApi api;
    private Controllers controllers;
    private int version = 1;

    @BeforeEach
    void open() throws IOException {
        api = new LoopbackApi();
        controllers = new Controllers(api.config(), new CompletableFuture<>(), nanos::get);
    }

    @AfterEach
    void close() throws IOException {
        mayEnd.release(10_000);
        controllers.stop();
        controllers.client().close();
        api.close();
    }

    @Test
    void anObjectThatWaitsForAFinalizerStillGetsPasses() throws Exception {
        controllers.start(List.of(reconciler), overrider -> {});
        mayEnd.release(2);

        tell(api.webSockets.take(), "ADDED", "old", ",\"deletionTimestamp\":\"2030-01-01T00:00:00Z\"");

        await().until(() -> passes.size() == 3);
    }

    @Test
    void anObjectThatIsRecreatedDuringAPassWaitsItsTurnAndKeepsItsSchedule() throws Exception {

        controllers.start(List.of(reconciler), overrider -> {});
        Socket watch = api.webSockets.take();
        tell(watch, "ADDED", "old", "");
        await().until(() -> passes.size() == 1);
        tell(watch, "DELETED", "old", "");
        tell(watch, "ADDED", "new", "");
        await().until(() -> nodes.get("node1")
                .filter(node -> node.getMetadata().getUid().equals("new"))
                .isPresent());
        await().during(Duration.ofMillis(300)).until(() -> passes.size() == 1);

        mayEnd.release(3);

        await().untilAsserted(() -> assertThat(passes).containsExactly("old", "new", "new", "new"));
    }

    @Test
    void aPassThatOutlastsTheWatchesStillSeesTheirObjects() throws Exception {
        Watch<Node> secondary = Watch.of(Node.class);
        reconciler.secondaries.add(secondary);
        List<Store<Node>> stores = List.of(nodes, secondary);
        controllers.start(List.of(reconciler), overrider -> {});
        tell(api.webSockets.take(), "ADDED", "old", "");
        tell(api.webSockets.take(), "ADDED", "old", "");
        await().until(() -> stores.stream().allMatch(store -> store.get("node1").isPresent()));
        mayEnd.release(10_000);

        controllers.stop();

        assertThat(stores).allSatisfy(store -> {
            assertThat(store.list()).hasSize(1);
            assertThat(store.get("node1")).isPresent();
        });
    }

    @Test
    void aWatchThatHasExpiredListsAnew() throws Exception {
        controllers.start(List.of(reconciler), overrider -> {});
        Socket watch = api.webSockets.take();
        api.answers = (request, body) -> """
                {"metadata":{"resourceVersion":"9"},"items":[{"metadata":{"name":"late","resourceVersion":"9"}}]}""";

        LoopbackApi.send(watch, """
                {"type":"ERROR","object":{"apiVersion":"v1","kind":"Status","status":"Failure","code":410}}""");

        await().until(() -> nodes.get("late").isPresent());
    }

    @Test
    void objectsAreKeptWithoutTheirManagedFields() throws Exception {
        controllers.start(List.of(reconciler), overrider -> {});

        tell(api.webSockets.take(), "ADDED", "old", ",\"managedFields\":[{\"manager\":\"kubelet\"}]");

        await().until(() -> nodes.get("node1").isPresent());
        assertThat(nodes.list().toString()).contains("uid=old").doesNotContain("kubelet");
    }

    @Test
    void onlyListsWithoutASelectorArePaged() {
        reconciler.secondaries.add(Watch.of(Pod.class).keptIn(new PodSummaries()));
        reconciler.secondaries.add(Watch.of(Pod.class).where("spec.nodeName", "node1"));

        controllers.start(List.of(reconciler), overrider -> {});

        assertThat(api.requests)
                .anyMatch(request -> request.contains("/pods?limit=500 "))
                .noneMatch(request -> request.contains("nodeName") && request.contains("limit"));
    }

    @Test
    void aWatchThatIsLostIsNamedByItsKind() throws Exception {
        reconciler.secondaries.add(Watch.of(Pod.class));
        controllers.start(List.of(reconciler), overrider -> {});
        api.upgrades = 503;

        api.webSockets.take().close();
        api.webSockets.take().close();

        await().untilAsserted(() -> {
            nanos.addAndGet(Duration.ofSeconds(2).toNanos());
            assertThat(controllers.whyNotReady())
                    .containsExactly("these watches have lost the API server, or their CRD: Node, Pod");
        });
    }

    @Test
    void aWatchThatIsBeingRenewedLeavesReadinessAlone() throws Exception {
        controllers.start(List.of(reconciler), overrider -> {});
        api.upgrades = 0;
        api.webSockets.take().close();
        api.unanswered.take();

        assertThat(controllers.whyNotReady()).isEmpty();
        nanos.addAndGet(Duration.ofSeconds(2).toNanos());
        assertThat(controllers.whyNotReady()).as("once it takes too long").hasSize(1);
    }

    @Test
    void aTriggerDuringTheRestStartsAPassAfterIt() throws Exception {
        NodePasses paced = new NodePasses(nodes, new Pacing(3, nanos::get));
        paced.wait = Duration.ofHours(1);
        paced.mayEnd.release(10);
        controllers.start(List.of(paced), overrider -> {});
        tell(api.webSockets.take(), "ADDED", "old", "");
        await().until(() -> paced.passes.size() == 1);

        paced.trigger.fire();
        await().during(Duration.ofMillis(300)).until(() -> paced.passes.size() == 1);
        nanos.addAndGet(Duration.ofSeconds(1).toNanos());

        await().until(() -> paced.passes.size() == 2);
    }

    @Test
    void aKindWithoutACrdFailsAnEventSourceButNotAnOptionalWatch() throws Exception {
        api.answers = (request, body) -> request.contains("/pcidevices") ? null : LoopbackApi.EMPTY_LIST;
        OptionalWatch<PCIDevice> devices = new OptionalWatch<>(controllers.client(), PCIDevice.class, () -> {});
        devices.start();
        Socket definitions = api.webSockets.take();
        assertThat(devices.list()).isEmpty();

        reconciler.secondaries.add(Watch.of(PCIDevice.class));
        assertThatThrownBy(() -> controllers.start(List.of(reconciler), overrider -> {}))
                .isInstanceOf(OperatorException.class);

        api.answers = (request, body) -> """
                {"metadata":{"resourceVersion":"9"},"items":[{"metadata":{"name":"nic","resourceVersion":"9"}}]}""";
        LoopbackApi.send(definitions, """
                {"type":"ADDED","object":{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition",
                "metadata":{"name":"pcidevices.devices.harvesterhci.io","resourceVersion":"2"},
                "status":{"conditions":[{"type":"Established","status":"True"}]}}}""");
        await().until(() -> devices.get("nic").isPresent());
    }

    @Test
    void theStartWaitsForAnObjectThatDoesNotExistYet() throws Exception {
        api.answers = (request, body) -> api.requests.size() == 1 ? null : "{}";

        controllers.retry(
                "find it", () -> controllers.client().nodes().withName("node1").require());

        assertThat(controllers.whyNotReady()).containsExactly("waiting to find it: it does not exist");
    }

    @Test
    void aCleanStopReleasesTheLease() {
        LeaderElection election = lead();
        election.release();
        assertThat(lease.get()).contains("holderIdentity");

        controllers.stop();
        election.release();

        assertThat(lease.get()).contains("renewTime").doesNotContain("holderIdentity");
    }

    @Test
    void aPassThatHadToBeInterruptedKeepsTheLease() throws Exception {
        LeaderElection election = lead();
        tell(api.webSockets.take(), "ADDED", "old", "");
        await().until(() -> passes.size() == 1);

        controllers.stop();
        election.release();

        assertThat(lease.get()).contains("holderIdentity");
    }

    private LeaderElection lead() {
        api.answers = (request, body) -> {
            if (request.contains("selfsubjectrulesreviews")) {
                return """
                        {"status":{"resourceRules":[{"apiGroups":["*"],"resources":["*"],"verbs":["*"]}]}}""";
            }
            if (request.contains("/leases") && (request.startsWith("POST") || request.startsWith("PUT"))) {
                lease.set(body.replace("\"metadata\":{", "\"metadata\":{\"resourceVersion\":\"1\","));
            }
            return request.contains("/leases") ? lease.get() : LoopbackApi.EMPTY_LIST;
        };
        LeaderElection election = new LeaderElection("lease", controllers);
        controllers.start(
                List.of(reconciler), overrider -> overrider.withLeaderElectionConfiguration(election.configuration()));
        await().until(election::isLeading);
        return election;
    }

    private void tell(Socket watch, String type, String uid, String moreMetadata) throws IOException {
        String event = """
                {"type":"%s","object":{"apiVersion":"v1","kind":"Node",
                "metadata":{"name":"node1","uid":"%s","resourceVersion":"%d"%s}}}""";
        LoopbackApi.send(watch, event.formatted(type, uid, ++version, moreMetadata));
    }
}
