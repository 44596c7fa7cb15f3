package io.harvesterhci.vgpu.deviceplugin;

import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesListerGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ListRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ListResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.PodEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Asks the kubelet's pod resources socket. */
public final class PodResourcesClient implements PodResources, AutoCloseable {
    private static final Duration DEADLINE = Duration.ofSeconds(5);

    private final UnixSockets sockets = new UnixSockets();
    private final Path socket;

    /** Takes the kubelet's {@code pod-resources} directory. */
    public PodResourcesClient(Path directory) {
        socket = directory.resolve("kubelet.sock");
    }

    @Override
    public List<Assignment> assignments() throws IOException {
        ListResponse response = sockets.call(
                socket,
                channel -> PodResourcesListerGrpc.newBlockingStub(channel)
                        .withDeadlineAfter(DEADLINE)
                        .list(ListRequest.getDefaultInstance()));
        return response.getPodsList().stream()
                .flatMap(PodResourcesClient::assignmentsOf)
                .distinct()
                .toList();
    }

    private static Stream<Assignment> assignmentsOf(PodEntry pod) {
        return pod.getContainersList().stream()
                .flatMap(container -> container.getDevicesList().stream())
                .flatMap(devices -> devices.getDeviceIdsList().stream()
                        .map(id -> new Assignment(pod.getNamespace(), pod.getName(), devices.getResourceName(), id)));
    }

    @Override
    public void close() {
        sockets.close();
    }
}
