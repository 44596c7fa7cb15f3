package io.harvesterhci.vgpu.deviceplugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Server;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesListerGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ContainerEntry;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.DevicesEntry;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ListRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ListResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.PodEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodResourcesClientTest {
    @TempDir
    Path directory;

    private final AtomicInteger calls = new AtomicInteger();

    @Test
    void listsEachDeviceOnceThoughTheKubeletRepeatsItPerNumaNode() throws Exception {
        PodEntry pod = PodEntry.newBuilder()
                .setNamespace("default")
                .setName("launcher")
                .addContainers(ContainerEntry.newBuilder()
                        .addDevices(devices("a", "b"))
                        .addDevices(devices("b")))
                .build();
        try (UnixSockets sockets = new UnixSockets();
                PodResourcesClient client = new PodResourcesClient(directory)) {
            Server server = sockets.server(directory.resolve("kubelet.sock"))
                    .addService(new PodResourcesListerGrpc.PodResourcesListerImplBase() {
                        @Override
                        public void list(ListRequest request, StreamObserver<ListResponse> response) {
                            response.onNext(
                                    ListResponse.newBuilder().addPods(pod).build());
                            response.onCompleted();
                        }
                    })
                    .build()
                    .start();

            assertThat(client.assignments())
                    .containsExactly(
                            new Assignment("default", "launcher", "example.com/gpu", "a"),
                            new Assignment("default", "launcher", "example.com/gpu", "b"));
            server.shutdownNow().awaitTermination();
        }
    }

    @Test
    void failsRatherThanReportNoHoldersWhenTheKubeletIsDown() throws IOException {
        Files.createFile(directory.resolve("kubelet.sock"));

        try (PodResourcesClient client = new PodResourcesClient(directory)) {
            assertThatThrownBy(client::assignments)
                    .isInstanceOf(IOException.class)
                    .message()
                    .containsOnlyOnce("kubelet.sock");
        }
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

    private List<Assignment> askAfterRefusals(int refusals, Status status) throws Exception {
        try (UnixSockets sockets = new UnixSockets();
                PodResourcesClient client = new PodResourcesClient(directory)) {
            Server server = sockets.server(directory.resolve("kubelet.sock"))
                    .addService(new PodResourcesListerGrpc.PodResourcesListerImplBase() {
                        @Override
                        public void list(ListRequest request, StreamObserver<ListResponse> response) {
                            if (calls.incrementAndGet() <= refusals) {
                                response.onError(status.asException());
                                return;
                            }
                            response.onNext(ListResponse.getDefaultInstance());
                            response.onCompleted();
                        }
                    })
                    .build()
                    .start();
            try {
                return client.assignments();
            } finally {
                server.shutdownNow().awaitTermination();
            }
        }
    }

    private static DevicesEntry devices(String... ids) {
        return DevicesEntry.newBuilder()
                .setResourceName("example.com/gpu")
                .addAllDeviceIds(List.of(ids))
                .build();
    }
}
