package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** Network interfaces in sysfs. As on Harvester, each cluster network is a bond of NICs under a bridge. */
final class NetLayout {
    private static final String VIRTUAL = "devices/virtual/net/";
    private static final int FIRST_VIRTUAL_INDEX = 1000;
    private static final int PERMANENT_ADDRESS = 0;
    private static final int RANDOM_ADDRESS = 1;
    private static final int STOLEN_ADDRESS = 2;

    private final Board board;

    NetLayout(Board board) {
        this.board = board;
    }

    static String bond(String network) {
        return network + "-bo";
    }

    static String bridge(String network) {
        return network + "-br";
    }

    static void fillPort(Directory directory, NetFunction port) {
        fill(directory, "", port.name, port.interfaceIndex, port.mac);
        directory.text("addr_assign_type", port.hasRandomMac ? RANDOM_ADDRESS : PERMANENT_ADDRESS);
        directory.link("device", port.path());
        if (port instanceof NicVf && port.network == null) {
            directory.text("flags", "0x1002");
            directory.text("operstate", "down");
        }
        if (port.network != null) {
            directory.text("flags", "0x1803");
            linkUp(directory, bond(port.network));
        }
    }

    void fillClass(Directory directory) {
        directory.linkTo(VIRTUAL + "lo");
        board.interfaces().forEach(port -> directory.linkTo(port.interfacePath()));
        for (String network : networks()) {
            directory.linkTo(VIRTUAL + bond(network));
            directory.linkTo(VIRTUAL + bridge(network));
        }
    }

    void fillVirtual(Directory directory) {
        directory.directory("lo", loopback -> {
            fill(loopback, "", "lo", 1, NicVf.NO_MAC);
            loopback.text("type", 772);
            loopback.text("flags", "0x9");
            loopback.text("operstate", "unknown");
        });
        List<String> networks = networks();
        for (String network : networks) {
            int index = FIRST_VIRTUAL_INDEX + 2 * networks.indexOf(network);
            List<NetFunction> members = board.interfaces()
                    .filter(port -> network.equals(port.network))
                    .toList();
            directory.directory(bond(network), bond -> fillBond(bond, network, index, members));
            directory.directory(bridge(network), bridge -> {
                fill(bridge, "DEVTYPE=bridge\n", bridge(network), index + 1, members.get(0).mac);
                bridge.link("lower_" + bond(network), VIRTUAL + bond(network));
                bridge.directory("brif", ports -> ports.link(bond(network), VIRTUAL + bond(network) + "/brport"));
            });
        }
    }

    private List<String> networks() {
        return board.interfaces()
                .flatMap(port -> Stream.ofNullable(port.network))
                .distinct()
                .toList();
    }

    private static void fillBond(Directory bond, String network, int index, List<NetFunction> members) {
        fill(bond, "DEVTYPE=bond\n", bond(network), index, members.get(0).mac);
        bond.text("addr_assign_type", STOLEN_ADDRESS);
        linkUp(bond, bridge(network));
        members.forEach(member -> bond.link("lower_" + member.name, member.interfacePath()));
        bond.directory("brport", port -> port.link("bridge", VIRTUAL + bridge(network)));
        bond.directory(
                "bonding",
                bonding -> bonding.text(
                        "slaves", members.stream().map(member -> member.name).collect(joining(" "))));
    }

    private static void linkUp(Directory directory, String master) {
        directory.link("master", VIRTUAL + master);
        directory.link("upper_" + master, VIRTUAL + master);
    }

    private static void fill(Directory directory, String kind, String name, int index, String mac) {
        directory.text("uevent", kind + "INTERFACE=" + name + "\nIFINDEX=" + index);
        directory.text("ifindex", index);
        directory.text("iflink", index);
        directory.text("address", mac);
        directory.text("addr_assign_type", PERMANENT_ADDRESS);
        directory.text("type", 1);
        directory.text("mtu", 1500);
        directory.text("dev_port", 0);
        directory.text("flags", "0x1003");
        directory.text("operstate", "up");
        directory.link("subsystem", "class/net");
    }
}
