package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A node stays with Harvester's controller while it has anything that only that controller serves. */
class TakeOverRefusalTest {
    private final World world = World.withGpuEnabled("a2");

    static Stream<Arguments> served() {
        return Stream.of(
                arguments(PCIDeviceClaim.class, "node1-000005000", "spec: {nodeName: node1, address: '0000:05:00.0'}"),
                arguments(USBDeviceClaim.class, "key", "{spec: {userName: admin}, status: {nodeName: node1}}"),
                arguments(USBDeviceClaim.class, "node1-0424-2660-003002", "spec: {userName: admin}"),
                arguments(SRIOVNetworkDevice.class, "node1-eno2", "spec: {nodeName: node1, numVFs: 4}"));
    }

    @ParameterizedTest
    @MethodSource("served")
    void theNodeIsTakenOverOnlyOnceThatHasGone(Class<?> kind, String name, String object) {
        world.api.edit(kind, name, object);

        assertThat(roleOnceSelected()).isEqualTo("Companion");
        assertThat(world.api.events)
                .filteredOn(event -> event.startsWith("Warning PassthroughInUse node1"))
                .singleElement()
                .asString()
                .contains(kind.getSimpleName() + " " + name);

        world.api.remove(kind, name);
        assertThat(world.settle().report().path("role").asText()).isEqualTo("Owner");
    }

    @Test
    void aNicWithoutVfsAndTheDevicesOfOtherNodesAreNoObstacle() {
        world.api.edit(SRIOVNetworkDevice.class, "node1-eno2", "spec: {nodeName: node1, numVFs: 0}");
        world.api.edit(SRIOVNetworkDevice.class, "node2-eno2", "spec: {nodeName: node2, numVFs: 4}");
        world.api.edit(USBDeviceClaim.class, "node1-b-0424-2660-003002", "spec: {userName: admin}");

        assertThat(roleOnceSelected()).isEqualTo("Owner");
    }

    private String roleOnceSelected() {
        world.harvester.installPciDevices("v1.7.1", "");
        world.harvester.own("!spare");
        return world.settle().report().path("role").asText();
    }
}
