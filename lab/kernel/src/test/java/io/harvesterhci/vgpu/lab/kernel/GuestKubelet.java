package io.harvesterhci.vgpu.lab.kernel;

import static org.awaitility.Awaitility.await;

import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.grpc.stub.StreamObserver;
import io.harvesterhci.vgpu.deviceplugin.wire.DevicePluginGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.AllocateRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.Empty;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListedDevice;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.RegisterRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesListerGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.AllocatableRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.AllocatableResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ContainerEntry;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.DevicesEntry;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ListRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.ListResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PodResourcesWire.PodEntry;
import io.harvesterhci.vgpu.deviceplugin.wire.RegistrationGrpc;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Speaks the kubelet's protocols with the guest's agent. It runs outside, where code is not emulated. */
final class GuestKubelet implements AutoCloseable {
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final ExecutorService watchers = Executors.newCachedThreadPool();
    private final Map<String, ManagedChannel> plugins = new ConcurrentHashMap<>();
    private final Map<String, List<ListedDevice>> devices = new ConcurrentHashMap<>();
    private final Map<String, PodEntry> podsByDevice = new ConcurrentHashMap<>();
    private final List<Process> relays = new CopyOnWriteArrayList<>();
    private final Path directory;
    private final Guest guest;
    private final Server server;

    GuestKubelet(Path directory, Guest guest) throws IOException {
        this.directory = directory;
        this.guest = guest;
        server = NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(directory.resolve("kubelet.sock")))
                .channelType(NioServerDomainSocketChannel.class)
                .bossEventLoopGroup(loop)
                .workerEventLoopGroup(loop)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null)
                .addService(new Registration())
                .addService(new PodResources())
                .build()
                .start();
    }

    /** As "ID Healthy" or "ID Unhealthy". */
    List<String> devicesOf(String resource) {
        return devices.getOrDefault(resource, List.of()).stream()
                .map(device -> device.getId() + " " + device.getHealth())
                .toList();
    }

    /** Gives a device to a new pod. */
    ContainerResponse allocate(String resource, String id) {
        ContainerResponse response = DevicePluginGrpc.newBlockingStub(plugins.get(resource))
                .allocate(AllocateRequest.newBuilder()
                        .addContainerRequests(ContainerRequest.newBuilder().addDeviceIds(id))
                        .build())
                .getContainerResponses(0);
        DevicesEntry.Builder device =
                DevicesEntry.newBuilder().setResourceName(resource).addDeviceIds(id);
        podsByDevice.put(
                id,
                PodEntry.newBuilder()
                        .setNamespace("default")
                        .setName("launcher-" + id)
                        .addContainers(ContainerEntry.newBuilder().addDevices(device))
                        .build());
        return response;
    }

    /** Forgets every pod, whether or not its processes have ended. */
    void forgetPods() {
        podsByDevice.clear();
    }

    @Override
    public void close() throws IOException {
        plugins.values().forEach(ManagedChannel::shutdownNow);
        relays.forEach(Process::destroy);
        server.shutdownNow();
        watchers.shutdownNow();
        loop.shutdownGracefully().awaitUninterruptibly();
        Files.deleteIfExists(directory.resolve("kubelet.sock"));
    }

    private void watch(RegisterRequest request) {
        String resource = request.getResourceName();
        ManagedChannel channel = connect(request.getEndpoint());
        plugins.put(resource, channel);
        try {
            DevicePluginGrpc.newBlockingStub(channel)
                    .listAndWatch(Empty.getDefaultInstance())
                    .forEachRemaining(list -> devices.put(resource, list.getDevicesList()));
        } finally {
            channel.shutdownNow();
        }
    }

    /** Only the guest can open a connection, so socat waits for it and then for us, and joins the two. */
    private synchronized ManagedChannel connect(String endpoint) {
        Path ours = directory.resolve(Integer.toHexString(endpoint.hashCode()) + ".sock");
        Path theirs = directory.resolve("plugin.sock");
        try {
            relays.add(new ProcessBuilder(
                            Path.of("target/socat").toAbsolutePath().toString(),
                            "UNIX-LISTEN:plugin.sock,unlink-close=0",
                            "UNIX-LISTEN:" + ours.getFileName())
                    .directory(directory.toFile())
                    .start());
            awaitFile(theirs);
            guest.run("socat UNIX-CONNECT:/var/lib/kubelet/device-plugins/%s TCP:10.0.2.100:3,nodelay >/dev/null 2>&1 &"
                    .formatted(endpoint));
            awaitFile(ours);
            Files.delete(theirs);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return NettyChannelBuilder.forAddress(UnixDomainSocketAddress.of(ours))
                .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
                .eventLoopGroup(loop)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                .overrideAuthority("localhost")
                .usePlaintext()
                .build();
    }

    private static void awaitFile(Path file) {
        await().atMost(Duration.ofMinutes(1)).until(() -> Files.exists(file));
    }

    private final class Registration extends RegistrationGrpc.RegistrationImplBase {
        @Override
        public void register(RegisterRequest request, StreamObserver<Empty> response) {
            watchers.submit(() -> watch(request));
            response.onNext(Empty.getDefaultInstance());
            response.onCompleted();
        }
    }

    private final class PodResources extends PodResourcesListerGrpc.PodResourcesListerImplBase {
        @Override
        public void list(ListRequest request, StreamObserver<ListResponse> response) {
            response.onNext(
                    ListResponse.newBuilder().addAllPods(podsByDevice.values()).build());
            response.onCompleted();
        }

        @Override
        public void getAllocatableResources(AllocatableRequest request, StreamObserver<AllocatableResponse> response) {
            AllocatableResponse.Builder healthy = AllocatableResponse.newBuilder();
            devices.forEach((resource, listed) -> listed.stream()
                    .filter(device -> device.getHealth().equals("Healthy"))
                    .forEach(device -> healthy.addDevices(
                            DevicesEntry.newBuilder().setResourceName(resource).addDeviceIds(device.getId()))));
            response.onNext(healthy.build());
            response.onCompleted();
        }
    }
}
