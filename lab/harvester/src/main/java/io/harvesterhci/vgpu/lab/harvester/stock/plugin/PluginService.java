package io.harvesterhci.vgpu.lab.harvester.stock.plugin;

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
import io.harvesterhci.vgpu.lab.harvester.stock.common.Bus;
import java.util.ArrayList;
import java.util.List;

/** Answers the kubelet about one resource. */
final class PluginService extends DevicePluginGrpc.DevicePluginImplBase {
    private final List<ServerCallStreamObserver<ListAndWatchResponse>> watchers = new ArrayList<>();
    private List<Offer> offers = List.of();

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
            ContainerResponse.Builder granted = response.addContainerResponsesBuilder();
            container
                    .getDeviceIdsList()
                    .forEach(id -> offers.stream()
                            .filter(offer -> offer.id().equals(id))
                            .forEach(offer -> grant(offer, granted)));
        }
        reply.onNext(response.build());
        reply.onCompleted();
    }

    /** Like stock, it follows a PCI function with all of this resource in its group, itself too. */
    private void grant(Offer offer, ContainerResponse.Builder granted) {
        String variable = offer.bus().variable(offer.resource());
        List<String> items = new ArrayList<>();
        if (granted.containsEnvs(variable)) {
            items.add(granted.getEnvsOrThrow(variable));
        } else if (offer.bus() != Bus.USB) {
            addNode("/dev/vfio/vfio", granted);
        }
        items.add(offer.item());
        offers.stream()
                .filter(other -> other.bus() == Bus.PCI && other.node().equals(offer.node()))
                .forEach(other -> items.add(other.item()));
        granted.putEnvs(variable, String.join(",", items));
        addNode(offer.node(), granted);
    }

    private static void addNode(String path, ContainerResponse.Builder granted) {
        granted.addDevicesBuilder().setHostPath(path).setContainerPath(path).setPermissions("mrw");
    }

    private void send(StreamObserver<ListAndWatchResponse> watcher) {
        ListAndWatchResponse.Builder list = ListAndWatchResponse.newBuilder();
        offers.forEach(offer ->
                list.addDevicesBuilder().setId(offer.id()).setHealth(offer.healthy() ? "Healthy" : "Unhealthy"));
        watcher.onNext(list.build());
    }
}
