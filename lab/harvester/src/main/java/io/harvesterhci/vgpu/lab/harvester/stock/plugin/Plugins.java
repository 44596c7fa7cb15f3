package io.harvesterhci.vgpu.lab.harvester.stock.plugin;

import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.RegisterRequest;
import io.harvesterhci.vgpu.deviceplugin.wire.RegistrationGrpc;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Keeps one device plugin served and registered for each resource on offer. */
public final class Plugins {
    private record Plugin(PluginService service, Server server, Path socket) {}

    private final Path directory;
    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final Map<String, Plugin> running = new HashMap<>();

    public Plugins(Path directory) {
        this.directory = directory;
    }

    public void serve(List<Offer> offers, Round round) {
        Map<String, List<Offer>> byResource = offers.stream().collect(Collectors.groupingBy(Offer::resource));
        Map.copyOf(running).forEach((resource, plugin) -> {
            // A kubelet that restarts deletes the sockets, and expects to be told again.
            if (!byResource.containsKey(resource) || !Files.exists(plugin.socket())) {
                plugin.server().shutdownNow();
                running.remove(resource);
            }
        });
        byResource.forEach((resource, devices) -> round.attempt(() -> running.computeIfAbsent(
                        resource,
                        absent ->
                                start(resource, directory.resolve(devices.get(0).socketName())))
                .service()
                .offer(devices)));
    }

    private Plugin start(String resource, Path socket) {
        PluginService service = new PluginService();
        Server server = NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
                .channelType(NioServerDomainSocketChannel.class)
                .bossEventLoopGroup(loop)
                .workerEventLoopGroup(loop)
                .withChildOption(ChannelOption.SO_KEEPALIVE, null)
                .addService(service)
                .build();
        try {
            Files.deleteIfExists(socket);
            server.start();
            register(resource, socket);
        } catch (IOException | StatusRuntimeException e) {
            server.shutdownNow();
            throw new IllegalStateException("Cannot serve " + resource + ": " + e.getMessage(), e);
        }
        return new Plugin(service, server, socket);
    }

    private void register(String resource, Path socket) {
        ManagedChannel kubelet = NettyChannelBuilder.forAddress(
                        UnixDomainSocketAddress.of(directory.resolve("kubelet.sock")))
                .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
                .eventLoopGroup(loop)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                .overrideAuthority("localhost")
                .usePlaintext()
                .build();
        try {
            RegistrationGrpc.newBlockingStub(kubelet)
                    .withDeadlineAfter(10, TimeUnit.SECONDS)
                    .register(RegisterRequest.newBuilder()
                            .setVersion("v1beta1")
                            .setEndpoint(socket.getFileName().toString())
                            .setResourceName(resource)
                            .build());
        } finally {
            kubelet.shutdownNow();
        }
    }
}
