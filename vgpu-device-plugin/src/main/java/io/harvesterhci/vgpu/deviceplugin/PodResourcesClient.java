package io.harvesterhci.vgpu.deviceplugin;

import static java.util.stream.Collectors.flatMapping;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesListerGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesListerGrpc.PodResourcesListerBlockingStub;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.AllocatableRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.DevicesEntry;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ListRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.PodEntry;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the kubelet's pod resources socket. */
public final class PodResourcesClient implements PodResources, AutoCloseable {
    private static final Duration DEADLINE = Duration.ofSeconds(5);
    private static final long FIRST_PAUSE_MILLIS = 20;
    private static final long LAST_PAUSE_MILLIS = 320;

    private final UnixSockets sockets = new UnixSockets();
    private final Path socket;
    private @Nullable ManagedChannel kept;

    /** Takes the kubelet's {@code pod-resources} directory. */
    public PodResourcesClient(Path directory) {
        socket = directory.resolve("kubelet.sock");
    }

    @Override
    public List<Assignment> assignments() throws IOException {
        return ask(kubelet -> kubelet.list(ListRequest.getDefaultInstance())).getPodsList().stream()
                .flatMap(PodResourcesClient::assignmentsOf)
                .distinct()
                .toList();
    }

    @Override
    public Map<String, Set<String>> served() throws IOException {
        return ask(kubelet -> kubelet.getAllocatableResources(AllocatableRequest.getDefaultInstance()))
                .getDevicesList()
                .stream()
                .collect(groupingBy(
                        DevicesEntry::getResourceName,
                        flatMapping(entry -> entry.getDeviceIdsList().stream(), toSet())));
    }

    /** All of a kubelet's clients share 100 calls a second, in bursts of 10, and our GPUs ask at the same moment. */
    private <T> T ask(Function<PodResourcesListerBlockingStub, T> question) throws IOException {
        for (long pauseMillis = FIRST_PAUSE_MILLIS; ; pauseMillis *= 2) {
            ManagedChannel channel = channel();
            try {
                return UnixSockets.call(
                        socket,
                        () -> question.apply(
                                PodResourcesListerGrpc.newBlockingStub(channel).withDeadlineAfter(DEADLINE)));
            } catch (IOException e) {
                if (Status.fromThrowable(e).getCode() != Status.Code.RESOURCE_EXHAUSTED) {
                    // A channel that has failed is given up, since it would sit out its back-off after a kubelet
                    // restart.
                    channel.shutdown();
                    throw e;
                }
                if (pauseMillis > LAST_PAUSE_MILLIS) {
                    throw e;
                }
                pause(pauseMillis);
            }
        }
    }

    private synchronized ManagedChannel channel() {
        if (kept == null || kept.isShutdown()) {
            kept = sockets.channel(socket);
        }
        return kept;
    }

    private static void pause(long millis) throws InterruptedIOException {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the kubelet's rate limit");
        }
    }

    private static Stream<Assignment> assignmentsOf(PodEntry pod) {
        return pod.getContainersList().stream()
                .flatMap(container -> container.getDevicesList().stream())
                .flatMap(devices -> devices.getDeviceIdsList().stream()
                        .map(id -> new Assignment(pod.getNamespace(), pod.getName(), devices.getResourceName(), id)));
    }

    @Override
    public synchronized void close() {
        if (kept != null) {
            kept.shutdownNow();
        }
        sockets.close();
    }
}
