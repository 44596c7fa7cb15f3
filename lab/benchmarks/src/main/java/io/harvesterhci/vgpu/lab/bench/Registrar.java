package io.harvesterhci.vgpu.lab.bench;

import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import io.harvesterhci.vgpu.deviceplugin.wire.DevicePluginGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.Empty;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListAndWatchResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListedDevice;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.RegisterRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.RegistrationGrpc;
import io.harvesterhci.vgpu.lab.faults.live.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** The kubelet's side of the device plugin protocol, and nothing else of a kubelet, whose own start takes seconds. */
final class Registrar extends RegistrationGrpc.RegistrationImplBase implements AutoCloseable {
    /** A plugin that has listed its devices. */
    record Plugin(ManagedChannel channel, List<String> healthy) {}

    private final Path directory;
    private final int expected;
    private final Map<String, Plugin> plugins = new ConcurrentHashMap<>();
    private final List<ManagedChannel> channels = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Duration> allListed = new CompletableFuture<>();
    private final long started;
    private final Server server;

    /** Starts as a kubelet does, by deleting every socket, and expects so many healthy devices in all. */
    Registrar(Path directory, int expected) throws IOException {
        this.directory = directory;
        this.expected = expected;
        try (Stream<Path> sockets = Files.list(directory)) {
            for (Path socket : sockets.toList()) {
                Files.deleteIfExists(socket);
            }
        }
        started = System.nanoTime();
        server = Sockets.serve(directory.resolve("kubelet.sock"), this);
    }

    /** The time from its new socket until it had them. */
    Duration awaitAll() {
        return Lab.await(expected + " devices in " + directory, allListed);
    }

    List<Plugin> plugins() {
        return List.copyOf(plugins.values());
    }

    @Override
    public void register(RegisterRequest request, StreamObserver<Empty> response) {
        // A call that is made in the context of this one would end with it.
        try {
            Context.current().fork().run(() -> watch(request));
            response.onNext(Empty.getDefaultInstance());
            response.onCompleted();
        } catch (StatusRuntimeException unreachable) {
            response.onError(unreachable);
        }
    }

    private void watch(RegisterRequest request) {
        ManagedChannel channel = Sockets.dial(directory.resolve(request.getEndpoint()));
        channels.add(channel);
        DevicePluginGrpc.newBlockingStub(channel).getDevicePluginOptions(Empty.getDefaultInstance());
        DevicePluginGrpc.newStub(channel).listAndWatch(Empty.getDefaultInstance(), new StreamObserver<>() {
            @Override
            public void onNext(ListAndWatchResponse list) {
                plugins.put(
                        request.getResourceName(),
                        new Plugin(
                                channel,
                                list.getDevicesList().stream()
                                        .filter(device -> device.getHealth().equals("Healthy"))
                                        .map(ListedDevice::getId)
                                        .toList()));
                if (plugins.values().stream()
                                .mapToInt(plugin -> plugin.healthy().size())
                                .sum()
                        == expected) {
                    allListed.complete(Timings.since(started));
                }
            }

            @Override
            public void onError(Throwable failure) {
                onCompleted();
            }

            @Override
            public void onCompleted() {
                plugins.computeIfPresent(
                        request.getResourceName(),
                        (name, plugin) -> plugin.channel().equals(channel) ? null : plugin);
            }
        });
    }

    @Override
    public void close() {
        channels.forEach(ManagedChannel::shutdownNow);
        try {
            server.shutdownNow().awaitTermination();
        } catch (InterruptedException e) {
            throw Waits.interrupted(e);
        }
    }
}
