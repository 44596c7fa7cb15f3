package io.harvesterhci.vgpu.lab.bench;

import static java.util.stream.Collectors.groupingBy;

import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.stub.StreamObserver;
import io.harvesterhci.vgpu.deviceplugin.wire.DevicePluginGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.AllocateRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.AllocateResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.DeviceNode;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.DevicePluginOptions;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.Empty;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListAndWatchResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.RegisterRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.RegistrationGrpc;
import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.live.LabNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * {@code SYS PLUGIN_DIR}: the baseline of {@link Plugins} where no peer is given. It serves each mdev type, makes the
 * agent's four reads in Allocate, and registers anew when the kubelet has a new socket.
 */
public final class BarePlugin extends DevicePluginGrpc.DevicePluginImplBase {
    private final Path mdevs;
    private final String type;
    private final List<String> ids;

    private BarePlugin(Path mdevs, String type, List<String> ids) {
        this.mdevs = mdevs;
        this.type = type;
        this.ids = ids;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path mdevs = Path.of(arguments[0], "bus/mdev/devices");
        Path directory = Path.of(arguments[1]);
        List<BarePlugin> plugins = new ArrayList<>();
        namesIn(mdevs).stream()
                .collect(groupingBy(id -> LabNode.read(mdevs.resolve(id + "/mdev_type/name"))))
                .forEach((type, ids) -> plugins.add(new BarePlugin(mdevs, type, ids)));
        WatchService changes = directory.getFileSystem().newWatchService();
        directory.register(changes, StandardWatchEventKinds.ENTRY_CREATE);
        for (int start = 0; ; start++) {
            List<Server> servers = new ArrayList<>();
            for (BarePlugin plugin : plugins) {
                servers.add(plugin.register(directory, start + "-" + servers.size() + ".sock"));
            }
            awaitKubelet(changes);
            servers.forEach(Server::shutdownNow);
        }
    }

    @Override
    public void getDevicePluginOptions(Empty request, StreamObserver<DevicePluginOptions> response) {
        response.onNext(DevicePluginOptions.getDefaultInstance());
        response.onCompleted();
    }

    @Override
    public void listAndWatch(Empty request, StreamObserver<ListAndWatchResponse> stream) {
        ListAndWatchResponse.Builder list = ListAndWatchResponse.newBuilder();
        ids.forEach(id -> list.addDevicesBuilder().setId(id).setHealth("Healthy"));
        stream.onNext(list.build());
    }

    @Override
    public void allocate(AllocateRequest request, StreamObserver<AllocateResponse> response) {
        String id = request.getContainerRequests(0).getDeviceIds(0);
        Path mdev = mdevs.resolve(id);
        try {
            if (!namesIn(mdev.resolve("..")).contains(id)
                    || !Files.readString(mdev.resolve("mdev_type/name")).strip().equals(type)
                    || !Files.readString(mdev.resolve("nvidia/vm_name")).isBlank()) {
                throw new IOException(id + " cannot be had");
            }
            String group = "/dev/vfio/"
                    + Files.readSymbolicLink(mdev.resolve("iommu_group")).getFileName();
            response.onNext(AllocateResponse.newBuilder()
                    .addContainerResponses(ContainerResponse.newBuilder()
                            .putEnvs("MDEV", id)
                            .addDevices(
                                    DeviceNode.newBuilder().setHostPath(group).setContainerPath(group)))
                    .build());
            response.onCompleted();
        } catch (IOException e) {
            response.onError(e);
        }
    }

    /** A socket exists a moment before it listens, hence the wait for the channel. */
    private Server register(Path directory, String socket) throws IOException {
        Server server = Sockets.serve(directory.resolve(socket), this);
        ManagedChannel kubelet = Sockets.dial(directory.resolve("kubelet.sock"));
        RegistrationGrpc.newBlockingStub(kubelet)
                .withWaitForReady()
                .register(RegisterRequest.newBuilder()
                        .setVersion("v1beta1")
                        .setEndpoint(socket)
                        .setResourceName(Host.resourceOf(type))
                        .build());
        kubelet.shutdown();
        return server;
    }

    private static void awaitKubelet(WatchService changes) throws InterruptedException {
        boolean created = false;
        while (!created) {
            WatchKey key = changes.take();
            created = key.pollEvents().stream()
                    .anyMatch(event -> String.valueOf(event.context()).equals("kubelet.sock"));
            key.reset();
        }
    }

    private static List<String> namesIn(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> String.valueOf(entry.getFileName())).toList();
        }
    }
}
