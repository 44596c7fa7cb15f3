package io.harvesterhci.vgpu.deviceplugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Server;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesListerGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.AllocatableRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.AllocatableResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ContainerEntry;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.DevicesEntry;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ListRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ListResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.PodEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodResourcesClientTest {
    @TempDir
    Path directory;

    private final AtomicInteger calls = new AtomicInteger();
    private final UnixSockets sockets = new UnixSockets();
    private PodResourcesClient client;
    private Server kubelet;

    @BeforeEach
    void connect() {
        client = new PodResourcesClient(directory);
    }

    @AfterEach
    void close() throws InterruptedException {
        client.close();
        stopKubelet();
        sockets.close();
    }

    @Test
    void listsEachDeviceOnceThoughTheKubeletRepeatsItPerNumaNode() throws Exception {
        PodEntry pod = PodEntry.newBuilder()
                .setNamespace("default")
                .setName("launcher")
                .addContainers(ContainerEntry.newBuilder()
                        .addDevices(devices("a", "b"))
                        .addDevices(devices("b")))
                .build();
        startKubelet(response ->
                answer(response, ListResponse.newBuilder().addPods(pod).build()));

        assertThat(client.assignments())
                .containsExactly(
                        new Assignment("default", "launcher", "example.com/gpu", "a"),
                        new Assignment("default", "launcher", "example.com/gpu", "b"));
    }

    @Test
    void joinsWhatAPluginServesThoughTheKubeletListsEachDeviceApart() throws IOException {
        startKubelet(response -> {});

        assertThat(client.served()).isEqualTo(Map.of("example.com/gpu", Set.of("a", "b")));
    }

    @Test
    void reachesARestartedKubeletAtTheFirstTry() throws Exception {
        assertThat(askAfterRefusals(0, Status.OK)).isEmpty();
        stopKubelet();
        assertThatThrownBy(client::assignments).isInstanceOf(IOException.class);

        assertThat(askAfterRefusals(0, Status.OK)).isEmpty();
    }

    @Test
    void failsRatherThanReportNoHoldersWhenTheKubeletIsDown() throws IOException {
        Files.createFile(directory.resolve("kubelet.sock"));

        assertThatThrownBy(client::assignments)
                .isInstanceOf(IOException.class)
                .message()
                .containsOnlyOnce("kubelet.sock");
    }

    @Test
    void waitsOutTheRateLimit() throws Exception {
        assertThat(askAfterRefusals(3, Status.RESOURCE_EXHAUSTED)).isEmpty();
        assertThat(calls).hasValue(4);
    }

    @ParameterizedTest
    @CsvSource({"RESOURCE_EXHAUSTED, 6", "INTERNAL, 1"})
    void givesUpOnALimitThatLastsAndAtOnceOnAnyOtherError(Status.Code code, int attempts) {
        assertThatThrownBy(() -> askAfterRefusals(100, code.toStatus()))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(code.name());
        assertThat(calls).hasValue(attempts);
    }

    private List<Assignment> askAfterRefusals(int refusals, Status status) throws IOException {
        startKubelet(response -> {
            if (calls.incrementAndGet() <= refusals) {
                response.onError(status.asException());
            } else {
                answer(response, ListResponse.getDefaultInstance());
            }
        });
        return client.assignments();
    }

    private void startKubelet(Consumer<StreamObserver<ListResponse>> onList) throws IOException {
        kubelet = sockets.server(directory.resolve("kubelet.sock"))
                .addService(new PodResourcesListerGrpc.PodResourcesListerImplBase() {
                    @Override
                    public void list(ListRequest request, StreamObserver<ListResponse> response) {
                        onList.accept(response);
                    }

                    @Override
                    public void getAllocatableResources(
                            AllocatableRequest request, StreamObserver<AllocatableResponse> response) {
                        response.onNext(AllocatableResponse.newBuilder()
                                .addDevices(devices("a"))
                                .addDevices(devices("b"))
                                .build());
                        response.onCompleted();
                    }
                })
                .build()
                .start();
    }

    private void stopKubelet() throws InterruptedException {
        if (kubelet != null) {
            kubelet.shutdownNow().awaitTermination();
        }
    }

    private static void answer(StreamObserver<ListResponse> response, ListResponse list) {
        response.onNext(list);
        response.onCompleted();
    }

    private static DevicesEntry devices(String... ids) {
        return DevicesEntry.newBuilder()
                .setResourceName("example.com/gpu")
                .addAllDeviceIds(List.of(ids))
                .build();
    }
}
