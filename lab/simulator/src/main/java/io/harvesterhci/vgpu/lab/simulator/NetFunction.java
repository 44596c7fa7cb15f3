package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A NIC or one of its VFs. It has an interface, and perhaps an RDMA device, while the host's driver has it. */
abstract class NetFunction extends PciDevice {
    final String name;

    /** The interface's address. */
    String mac = NicVf.NO_MAC;

    boolean hasRandomMac;
    int interfaceIndex;

    /** The cluster network whose bond it is in. */
    @Nullable
    String network;

    NetFunction(PciFunction function, PciIds ids, int numaNode, String driver, String name) {
        super(function, ids, numaNode, driver);
        this.name = name;
    }

    /** The NIC itself, or the one that it is a VF of. */
    abstract Nic nic();

    final String interfacePath() {
        return path() + "/net/" + name;
    }

    final Optional<String> rdmaPath() {
        return rdmaName().map(device -> path() + "/infiniband/" + device);
    }

    @Override
    final Optional<String> hostUse() {
        return Optional.ofNullable(network).map(each -> "bond " + NetLayout.bond(each));
    }

    @Override
    void start(Machine machine) {
        interfaceIndex = machine.board.nextInterfaceIndex();
        machine.uevents.post("add", interfacePath(), "net", List.of("INTERFACE=" + name, "IFINDEX=" + interfaceIndex));
    }

    @Override
    void stop(Machine machine) {
        network = null;
        machine.uevents.post(
                "remove", interfacePath(), "net", List.of("INTERFACE=" + name, "IFINDEX=" + interfaceIndex));
    }

    @Override
    void fillOwn(Directory directory, Machine machine) {
        if (isOnHostDriver()) {
            directory.nested("net/" + name, link -> NetLayout.fillPort(link, this));
            rdmaName().ifPresent(device -> directory.nested("infiniband/" + device, this::fillRdma));
        }
    }

    private Optional<String> rdmaName() {
        return isOnHostDriver() ? nic().rdmaNameOf(this) : Optional.empty();
    }

    private void fillRdma(Directory device) {
        int last = nic().model.ports();
        device.link("device", path());
        device.directory(
                "ports",
                ports -> IntStream.rangeClosed(1, last)
                        .forEach(number -> ports.directory(
                                String.valueOf(number),
                                port -> port.text("state", nic().linkUp || number < last ? "4: ACTIVE" : "1: DOWN"))));
    }
}
