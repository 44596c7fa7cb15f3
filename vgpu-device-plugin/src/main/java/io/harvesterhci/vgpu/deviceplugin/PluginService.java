package io.harvesterhci.vgpu.deviceplugin;

import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.harvesterhci.vgpu.deviceplugin.wire.DevicePluginGrpc;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.AllocateRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.AllocateResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerChoice;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerPreference;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.DeviceNode;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.DevicePluginOptions;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.Empty;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListAndWatchResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ListedDevice;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.NumaNode;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.PreferenceRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.PreferenceResponse;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.Topology;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the kubelet's calls for one resource. It outlives the sockets that it is served on. */
final class PluginService extends DevicePluginGrpc.DevicePluginImplBase {

    private static final Logger LOG = LoggerFactory.getLogger(PluginService.class);

    private final Runnable onStreamLost;
    private final Set<StreamObserver<ListAndWatchResponse>> streams = new HashSet<>();
    private CountDownLatch nextStream = new CountDownLatch(1);
    private volatile Resource resource;

    PluginService(Resource resource, Runnable onStreamLost) {
        this.resource = resource;
        this.onStreamLost = onStreamLost;
    }

    synchronized void update(Resource next) {
        boolean changed = !next.devices().equals(resource.devices());
        resource = next;
        if (changed) {
            ListAndWatchResponse list = list();
            streams.forEach(stream -> stream.onNext(list));
        }
    }

    /** The protocol has no way to unregister. An empty list takes the capacity away at once. */
    synchronized void withdraw() {
        update(new Resource(resource.name(), List.of(), resource.allocator(), resource.chooser()));
    }

    DevicePluginOptions options() {
        return DevicePluginOptions.newBuilder()
                .setGetPreferredAllocationAvailable(resource.chooser() != null)
                .build();
    }

    synchronized boolean isWatched() {
        return !streams.isEmpty();
    }

    synchronized CountDownLatch nextStream() {
        return nextStream;
    }

    synchronized void endStreams() {
        streams.forEach(StreamObserver::onCompleted);
        streams.clear();
    }

    @Override
    public void getDevicePluginOptions(Empty request, StreamObserver<DevicePluginOptions> response) {
        response.onNext(options());
        response.onCompleted();
    }

    @Override
    public synchronized void listAndWatch(Empty request, StreamObserver<ListAndWatchResponse> stream) {
        ((ServerCallStreamObserver<ListAndWatchResponse>) stream).setOnCancelHandler(() -> lose(stream));
        streams.add(stream);
        stream.onNext(list());
        nextStream.countDown();
        nextStream = new CountDownLatch(1);
    }

    @Override
    public void getPreferredAllocation(PreferenceRequest request, StreamObserver<PreferenceResponse> response) {
        PreferenceResponse.Builder preferred = PreferenceResponse.newBuilder();
        for (ContainerChoice container : request.getContainerRequestsList()) {
            preferred.addContainerResponses(ContainerPreference.newBuilder().addAllDeviceIds(choose(container)));
        }
        response.onNext(preferred.build());
        response.onCompleted();
    }

    @Override
    public void allocate(AllocateRequest request, StreamObserver<AllocateResponse> response) {
        Resource current = resource;
        AllocateResponse.Builder granted = AllocateResponse.newBuilder();
        try {
            for (ContainerRequest container : request.getContainerRequestsList()) {
                granted.addContainerResponses(encode(current.allocator().allocate(container.getDeviceIdsList())));
            }
        } catch (AllocationException e) {
            LOG.warn("Refused to allocate {}: {}", current.name(), e.getMessage());
            response.onError(
                    Status.FAILED_PRECONDITION.withDescription(e.getMessage()).asException());
            return;
        }
        response.onNext(granted.build());
        response.onCompleted();
        request.getContainerRequestsList()
                .forEach(container -> LOG.info("Allocated {} {}", current.name(), container.getDeviceIdsList()));
    }

    /** An error would fail the pod, and no advice only costs it the best choice. */
    private List<String> choose(ContainerChoice choice) {
        Chooser chooser = resource.chooser();
        try {
            return chooser == null
                    ? List.of()
                    : chooser.choose(choice.getAvailableIdsList(), choice.getMustIncludeIdsList(), choice.getSize());
        } catch (RuntimeException e) {
            LOG.warn("Left the choice of {} to the kubelet", resource.name(), e);
            return List.of();
        }
    }

    private synchronized void lose(StreamObserver<ListAndWatchResponse> stream) {
        streams.remove(stream);
        onStreamLost.run();
    }

    private ListAndWatchResponse list() {
        return ListAndWatchResponse.newBuilder()
                .addAllDevices(
                        resource.devices().stream().map(PluginService::encode).toList())
                .build();
    }

    private static ListedDevice encode(Device device) {
        ListedDevice.Builder listed =
                ListedDevice.newBuilder().setId(device.id()).setHealth(device.healthy() ? "Healthy" : "Unhealthy");
        if (device.numaNode() != null) {
            listed.setTopology(
                    Topology.newBuilder().addNodes(NumaNode.newBuilder().setId(device.numaNode())));
        }
        return listed.build();
    }

    private static ContainerResponse encode(Allocation allocation) {
        ContainerResponse.Builder response = ContainerResponse.newBuilder().putAllEnvs(allocation.environment());
        for (String path : allocation.deviceNodes()) {
            response.addDevices(DeviceNode.newBuilder()
                    .setHostPath(path)
                    .setContainerPath(path)
                    .setPermissions("mrw"));
        }
        return response.build();
    }
}
