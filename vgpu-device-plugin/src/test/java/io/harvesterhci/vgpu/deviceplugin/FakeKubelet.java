package io.harvesterhci.vgpu.deviceplugin;

import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import io.harvesterhci.vgpu.deviceplugin.wire.DevicePluginGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.AllocateRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerChoice;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.Empty;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListAndWatchResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListedDevice;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.PreferenceRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.RegisterRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.RegistrationGrpc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** One life of a kubelet's device manager, on real sockets. It calls back before Register returns. */
final class FakeKubelet extends RegistrationGrpc.RegistrationImplBase implements AutoCloseable {
    private final UnixSockets sockets = new UnixSockets();
    private final Map<String, ManagedChannel> channels = new ConcurrentHashMap<>();
    private final Map<String, List<List<ListedDevice>>> lists = new ConcurrentHashMap<>();
    private final Set<String> endpoints = ConcurrentHashMap.newKeySet();
    private final Path directory;
    private final Server server;
    final Set<String> ended = ConcurrentHashMap.newKeySet();
    final AtomicInteger registrations = new AtomicInteger();
    volatile String refusal;

    /** Answers no Register call, as a kubelet that is about to die. */
    volatile boolean frozen;

    final AtomicInteger attempts = new AtomicInteger();

    FakeKubelet(Path directory) throws IOException {
        this.directory = directory;
        try (Stream<Path> files = Files.list(directory)) {
            for (Path file : files.toList()) {
                Files.deleteIfExists(file);
            }
        }
        server = sockets.server(directory.resolve("kubelet.sock"))
                .addService(this)
                .build()
                .start();
    }

    @Override
    public void register(RegisterRequest request, StreamObserver<Empty> response) {
        attempts.incrementAndGet();
        if (frozen) {
            return;
        }
        if (refusal != null || !request.getVersion().equals("v1beta1")) {
            response.onError(Status.UNKNOWN.withDescription(refusal).asException());
            return;
        }
        // Newer kubelets refuse a path until they have noticed that its connection is over. This one never notices.
        if (!endpoints.add(request.getEndpoint())) {
            response.onError(
                    Status.UNKNOWN.withDescription("that socket is taken").asException());
            return;
        }
        String name = request.getResourceName();
        ManagedChannel channel = sockets.channel(directory.resolve(request.getEndpoint()));
        Optional.ofNullable(channels.put(name, channel)).ifPresent(ManagedChannel::shutdownNow);
        try {
            DevicePluginGrpc.newBlockingStub(channel).getDevicePluginOptions(Empty.getDefaultInstance());
        } catch (StatusRuntimeException e) {
            response.onError(e);
            return;
        }
        registrations.incrementAndGet();
        // A call made in Register's context would be cancelled when Register returns.
        Context.ROOT.run(() -> watch(name, channel));
        response.onNext(Empty.getDefaultInstance());
        response.onCompleted();
    }

    private void watch(String name, ManagedChannel channel) {
        DevicePluginGrpc.newStub(channel).listAndWatch(Empty.getDefaultInstance(), new StreamObserver<>() {
            @Override
            public void onNext(ListAndWatchResponse list) {
                listsOf(name).add(list.getDevicesList());
            }

            @Override
            public void onError(Throwable error) {
                channel.shutdownNow();
            }

            @Override
            public void onCompleted() {
                ended.add(name);
                channel.shutdownNow();
            }
        });
    }

    List<List<ListedDevice>> listsOf(String resource) {
        return lists.computeIfAbsent(resource, name -> new CopyOnWriteArrayList<>());
    }

    /** The latest list as "id health", or null before the first. */
    List<String> devices(String resource) {
        List<List<ListedDevice>> all = listsOf(resource);
        return all.isEmpty()
                ? null
                : all.get(all.size() - 1).stream()
                        .map(device -> device.getId() + " " + device.getHealth())
                        .toList();
    }

    ContainerResponse allocate(String resource, String... ids) {
        return DevicePluginGrpc.newBlockingStub(channels.get(resource))
                .allocate(AllocateRequest.newBuilder()
                        .addContainerRequests(ContainerRequest.newBuilder().addAllDeviceIds(List.of(ids)))
                        .build())
                .getContainerResponses(0);
    }

    /** Empty if the plugin's options say that it has no preference. */
    Optional<List<String>> prefer(String resource, int size, String... available) {
        DevicePluginGrpc.DevicePluginBlockingStub plugin = DevicePluginGrpc.newBlockingStub(channels.get(resource));
        PreferenceRequest request = PreferenceRequest.newBuilder()
                .addContainerRequests(ContainerChoice.newBuilder()
                        .addAllAvailableIds(List.of(available))
                        .setSize(size))
                .build();
        return Optional.of(plugin.getDevicePluginOptions(Empty.getDefaultInstance()))
                .filter(options -> options.getGetPreferredAllocationAvailable())
                .map(options -> plugin.getPreferredAllocation(request)
                        .getContainerResponses(0)
                        .getDeviceIdsList());
    }

    void hangUp(String resource) {
        channels.get(resource).shutdownNow();
    }

    @Override
    public void close() throws InterruptedException {
        server.shutdownNow().awaitTermination();
        channels.values().forEach(ManagedChannel::shutdownNow);
        sockets.close();
    }
}
