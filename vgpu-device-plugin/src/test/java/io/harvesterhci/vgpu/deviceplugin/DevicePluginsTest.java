package io.harvesterhci.vgpu.deviceplugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.DeviceNode;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListedDevice;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.NumaNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DevicePluginsTest {
    private static final String SMALL = "example.com/small";
    private static final String LARGE = "example.com/large";

    @TempDir
    Path directory;

    private final AtomicInteger failureChanges = new AtomicInteger();
    private FakeKubelet kubelet;
    private DevicePlugins plugins;

    @BeforeEach
    void start() throws IOException {
        kubelet = new FakeKubelet(directory);
        plugins = DevicePlugins.start(directory, failureChanges::incrementAndGet);
    }

    @AfterEach
    void stop() throws Exception {
        plugins.close();
        kubelet.close();
    }

    @Test
    void servesEachResourceOnItsOwnSocketHoweverLongItsName() {
        String longest = "a".repeat(60) + ".example.com/" + "b".repeat(63);

        plugins.advertise(List.of(resource(SMALL, healthy("a"), healthy("b")), resource(longest, healthy("c"))));

        awaitDevices(SMALL, "a Healthy", "b Healthy");
        awaitDevices(longest, "c Healthy");
    }

    @Test
    void sendsHealthInBothDirectionsAndNothingWhenNothingChanged() {
        advertiseSmall();

        plugins.advertise(List.of(resource(SMALL, healthy("a"))));
        plugins.advertise(List.of(resource(SMALL, new Device("a", false, null))));
        awaitDevices(SMALL, "a Unhealthy");
        advertiseSmall();

        assertThat(kubelet.listsOf(SMALL)).hasSize(3);
        assertThat(kubelet.registrations).hasValue(1);
    }

    @Test
    void advisesOnlyWithAChooserAndAnswersEvenIfThatFails() {
        Resource plain = resource(SMALL, healthy("a"));
        Chooser last = (available, mustInclude, size) -> available.subList(available.size() - size, available.size());
        plugins.advertise(List.of(plain, new Resource("x.io/advised", plain.devices(), plain.allocator(), last)));
        awaitDevices(SMALL, "a Healthy");
        awaitDevices("x.io/advised", "a Healthy");

        assertThat(kubelet.prefer(SMALL, 1, "a", "b")).isEmpty();
        assertThat(kubelet.prefer("x.io/advised", 1, "a", "b")).contains(List.of("b"));
        assertThat(kubelet.prefer("x.io/advised", 3, "a", "b")).contains(List.of());
    }

    @Test
    void sendsNumaNodeZeroButLeavesOutAnUnknownOne() {
        plugins.advertise(List.of(resource(SMALL, new Device("a", true, 0), new Device("b", true, null))));
        awaitDevices(SMALL, "a Healthy", "b Healthy");

        List<ListedDevice> listed = kubelet.listsOf(SMALL).get(0);
        assertThat(listed.get(0).getTopology().getNodesList())
                .extracting(NumaNode::getId)
                .containsExactly(0L);
        assertThat(listed.get(1).hasTopology()).isFalse();
    }

    @Test
    void allocatesVariablesAndDeviceNodes() {
        advertiseSmall();

        ContainerResponse response = kubelet.allocate(SMALL, "a");

        assertThat(response.getEnvsMap()).isEqualTo(Map.of("DEVICES", "a"));
        assertThat(response.getDevicesList())
                .extracting(DeviceNode::getHostPath, DeviceNode::getContainerPath, DeviceNode::getPermissions)
                .containsExactly(tuple("/dev/vfio/7", "/dev/vfio/7", "mrw"));
    }

    @Test
    void passesARefusalToTheKubelet() {
        advertiseSmall();

        assertThatThrownBy(() -> kubelet.allocate(SMALL, "a", "vanished"))
                .hasMessage("FAILED_PRECONDITION: vanished is gone");
    }

    @Test
    void withdrawsWithAnEmptyListAndLeavesOtherResourcesAlone() {
        plugins.advertise(List.of(resource(SMALL, healthy("a")), resource(LARGE, healthy("b"))));
        awaitDevices(SMALL, "a Healthy");
        awaitDevices(LARGE, "b Healthy");

        plugins.advertise(List.of(resource(SMALL, healthy("a"))));

        await().untilAsserted(() -> assertThat(kubelet.ended).containsExactly(LARGE));
        assertThat(kubelet.devices(LARGE)).isEmpty();
        await().untilAsserted(() -> assertThat(ourSockets()).hasSize(1));
    }

    @Test
    void servesAResourceThatComesBackAtOnce() {
        advertiseSmall();

        plugins.advertise(List.of());
        plugins.advertise(List.of(resource(SMALL, healthy("b"))));

        await().untilAsserted(() -> assertThat(kubelet.listsOf(SMALL))
                .anyMatch(list -> list.size() == 1 && list.get(0).getId().equals("b")));
        assertThat(kubelet.allocate(SMALL, "b").getEnvsMap()).containsEntry("DEVICES", "b");
    }

    /** F16. */
    @Test
    void registersAgainAfterEveryKubeletRestartEvenInMidRegistration() throws Exception {
        advertiseSmall();

        for (int restart = 0; restart < 20; restart++) {
            kubelet.close();
            kubelet = new FakeKubelet(directory);
            if (restart % 2 == 1) {
                awaitDevices(SMALL, "a Healthy");
            }
        }
    }

    /** F16. */
    @Test
    void aKubeletThatDiesDuringTheFirstRegistrationLeavesItsSuccessorTheLatestList() throws Exception {
        kubelet.frozen = true;
        plugins.advertise(List.of(resource(SMALL, healthy("a"))));
        await().until(() -> kubelet.attempts.get() > 0);
        plugins.advertise(List.of(resource(SMALL, healthy("a"), healthy("b"))));

        kubelet.close();
        kubelet = new FakeKubelet(directory);

        awaitDevices(SMALL, "a Healthy", "b Healthy");
        plugins.advertise(List.of(resource(SMALL, healthy("b"))));
        awaitDevices(SMALL, "b Healthy");
    }

    /** F16. The kubelet's socket can appear between our look at it and our call, and then seems new afterwards. */
    @Test
    void registersOnANewSocketWithAKubeletThatStillWatchesTheOldOne() throws Exception {
        advertiseSmall();

        Files.setLastModifiedTime(directory.resolve("kubelet.sock"), FileTime.fromMillis(0));
        plugins.advertise(List.of(resource(SMALL, healthy("a")), resource(LARGE, healthy("b"))));

        await().untilAsserted(() -> assertThat(kubelet.listsOf(SMALL)).hasSizeGreaterThan(1));
        await().untilAsserted(() -> assertThat(ourSockets()).hasSize(2));
        assertThat(plugins.failures()).isEmpty();
    }

    /** F16. */
    @Test
    void registersAgainWhenTheKubeletOnlyDropsTheStream() {
        advertiseSmall();

        kubelet.hangUp(SMALL);

        await().untilAsserted(() -> assertThat(kubelet.listsOf(SMALL)).hasSize(2));
    }

    /** F16. */
    @Test
    void waitsForAnAbsentKubeletAndSaysSo() throws Exception {
        kubelet.close();
        plugins.advertise(List.of(resource(SMALL, healthy("a"))));
        await().untilAsserted(() -> assertThat(plugins.failures().get(SMALL)).endsWith("kubelet.sock does not exist"));

        kubelet = new FakeKubelet(directory);

        awaitDevices(SMALL, "a Healthy");
        await().until(() -> plugins.failures().isEmpty() && failureChanges.get() >= 2);
    }

    @Test
    void tellsOfAKubeletThatStaysAwayButNotOfOneThatRestarts() throws Exception {
        advertiseSmall();
        kubelet.refusal = "starting";
        int attempts = kubelet.attempts.get();
        kubelet.hangUp(SMALL);
        await().until(() -> kubelet.attempts.get() > attempts + 1);
        assertThat(failureChanges).hasValue(0);

        kubelet.close();

        await().untilAsserted(() -> assertThat(plugins.failures()).containsOnlyKeys(SMALL));
    }

    @Test
    void reportsARefusedRegistrationInTheKubeletsWordsAndKeepsTrying() throws IOException {
        kubelet.refusal = "not today";
        plugins.advertise(List.of(resource(SMALL, healthy("a"))));
        await().untilAsserted(() -> assertThat(plugins.failures().get(SMALL)).contains("not today"));
        List<Path> refused = ourSockets();
        int attempts = kubelet.attempts.get();
        await().until(() -> kubelet.attempts.get() > attempts + 1);
        assertThat(ourSockets()).isEqualTo(refused);

        kubelet.refusal = null;

        awaitDevices(SMALL, "a Healthy");
    }

    @Test
    void replacesTheSocketOfAKilledPredecessor() throws Exception {
        advertiseSmall();
        Path socket = ourSockets().get(0);
        plugins.close();
        Files.createFile(socket);

        plugins = DevicePlugins.start(directory, () -> {});
        plugins.advertise(List.of(resource(SMALL, healthy("b"))));

        awaitDevices(SMALL, "b Healthy");
        assertThat(ourSockets()).hasSize(1);
    }

    @Test
    void closesWithoutTakingCapacityAway() throws Exception {
        advertiseSmall();

        plugins.close();

        await().untilAsserted(() -> assertThat(kubelet.ended).containsExactly(SMALL));
        assertThat(kubelet.devices(SMALL)).containsExactly("a Healthy");
        assertThat(ourSockets()).isEmpty();
        assertThat(plugins.isRunning()).isFalse();
    }

    @Test
    void namesAMissingDirectory() {
        assertThatThrownBy(() -> DevicePlugins.start(directory.resolve("typo"), () -> {}))
                .hasMessageContaining("typo does not exist");
    }

    private void advertiseSmall() {
        plugins.advertise(List.of(resource(SMALL, healthy("a"))));
        awaitDevices(SMALL, "a Healthy");
    }

    private void awaitDevices(String resource, String... expected) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(kubelet.devices(resource)).containsExactly(expected));
    }

    private List<Path> ourSockets() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> !file.endsWith("kubelet.sock")).toList();
        }
    }

    private static Device healthy(String id) {
        return new Device(id, true, null);
    }

    private static Resource resource(String name, Device... devices) {
        return new Resource(
                name,
                List.of(devices),
                ids -> {
                    if (ids.contains("vanished")) {
                        throw new AllocationException("vanished is gone");
                    }
                    return new Allocation(Map.of("DEVICES", String.join(",", ids)), List.of("/dev/vfio/7"));
                },
                null);
    }
}
