package io.harvesterhci.vgpu.lab.harvester.stock;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.harvesterhci.vgpu.deviceplugin.wire.DevicePluginGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.AllocateRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.AllocateResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.DevicePluginOptions;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.Empty;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListAndWatchResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Answers the kubelet about one resource. */
final class PluginService extends DevicePluginGrpc.DevicePluginImplBase {
    private final String variable;
    private final List<ServerCallStreamObserver<ListAndWatchResponse>> watchers = new ArrayList<>();
    private List<Offer> offers = List.of();

    PluginService(String variable) {
        this.variable = variable;
    }

    synchronized void offer(List<Offer> next) {
        if (!next.equals(offers)) {
            offers = next;
            watchers.removeIf(ServerCallStreamObserver::isCancelled);
            watchers.forEach(this::send);
        }
    }

    @Override
    public void getDevicePluginOptions(Empty request, StreamObserver<DevicePluginOptions> reply) {
        reply.onNext(DevicePluginOptions.getDefaultInstance());
        reply.onCompleted();
    }

    @Override
    public synchronized void listAndWatch(Empty request, StreamObserver<ListAndWatchResponse> reply) {
        var watcher = (ServerCallStreamObserver<ListAndWatchResponse>) reply;
        // With a handler, sending to a kubelet that has just gone does not throw.
        watcher.setOnCancelHandler(() -> {});
        watchers.add(watcher);
        send(watcher);
    }

    @Override
    public synchronized void allocate(AllocateRequest request, StreamObserver<AllocateResponse> reply) {
        AllocateResponse.Builder response = AllocateResponse.newBuilder();
        for (ContainerRequest container : request.getContainerRequestsList()) {
            List<String> ids = container.getDeviceIdsList();
            ContainerResponse.Builder granted =
                    response.addContainerResponsesBuilder().putEnvs(variable, String.join(",", ids));
            Stream<String> groups =
                    offers.stream().filter(offer -> ids.contains(offer.id())).map(Offer::iommuGroup);
            Stream.concat(Stream.of("vfio"), groups)
                    .map(name -> "/dev/vfio/" + name)
                    .forEach(path -> granted.addDevicesBuilder()
                            .setHostPath(path)
                            .setContainerPath(path)
                            .setPermissions("mrw"));
        }
        reply.onNext(response.build());
        reply.onCompleted();
    }

    private void send(StreamObserver<ListAndWatchResponse> watcher) {
        ListAndWatchResponse.Builder list = ListAndWatchResponse.newBuilder();
        offers.forEach(offer -> list.addDevicesBuilder().setId(offer.id()).setHealth("Healthy"));
        watcher.onNext(list.build());
    }
}
