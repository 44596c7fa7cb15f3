package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The two forms of iproute2's {@code ip link} that show and set a NIC's VFs. Its caller holds the host's lock. */
final class IpLink {
    private static final Pattern SHOW = Pattern.compile("-j(?:son)? link show (?:dev )?(\\S+)");
    private static final Pattern SET =
            Pattern.compile("link set (?:dev )?(\\S+) vf ([0-9]{1,9})(?: mac (\\S+))?(?: trust (on|off))?");
    private static final Pattern MAC = Pattern.compile("\\p{XDigit}{2}(:\\p{XDigit}{2}){5}");
    private static final Reply INVALID = new Reply(2, "RTNETLINK answers: Invalid argument\n");
    private static final Reply USAGE = new Reply(255, """
            Usage: ip -json link show dev NAME
                   ip link set dev NAME vf NUMBER [mac ADDRESS] [trust on|off]
            """);
    private static final String LINK = """
            [{"ifindex":%d,"ifname":"%s","flags":["BROADCAST","MULTICAST","UP","LOWER_UP"],"mtu":1500,"qdisc":"mq",\
            "operstate":"UP","linkmode":"DEFAULT","group":"default","txqlen":1000,"link_type":"ether","address":"%s",\
            "broadcast":"ff:ff:ff:ff:ff:ff"%s}]
            """;
    private static final String VF = """
            {"vf":%d,"link_type":"ether","address":"%s","broadcast":"ff:ff:ff:ff:ff:ff","vlan_list":[{}],\
            "rate":{"max_tx":0,"min_tx":0},"spoofchk":true,"link_state":"auto","trust":%b}""";

    private final Machine machine;

    IpLink(Machine machine) {
        this.machine = machine;
    }

    Reply run(String arguments) {
        Matcher show = SHOW.matcher(arguments);
        if (show.matches()) {
            return named(show.group(1))
                    .map(IpLink::show)
                    .orElse(new Reply(1, "Device \"" + show.group(1) + "\" does not exist.\n"));
        }
        Matcher set = SET.matcher(arguments);
        if (set.matches()) {
            return named(set.group(1))
                    .map(port -> set(port, Integer.parseInt(set.group(2)), set.group(3), set.group(4)))
                    .orElse(new Reply(1, "Cannot find device \"" + set.group(1) + "\"\n"));
        }
        return USAGE;
    }

    private Optional<NetFunction> named(String name) {
        return machine.board.interfaces().filter(port -> port.name.equals(name)).findFirst();
    }

    private static Reply show(NetFunction port) {
        String vfs = port instanceof Nic nic
                ? nic.vfs().stream()
                        .map(vf -> VF.formatted(vf.index, vf.listedMac(), vf.trusted))
                        .collect(joining(",", ",\"vfinfo_list\":[", "]"))
                : "";
        return new Reply(0, LINK.formatted(port.interfaceIndex, port.name, port.mac, vfs));
    }

    private Reply set(NetFunction port, int index, @Nullable String mac, @Nullable String trust) {
        if (mac != null && !MAC.matcher(mac).matches()) {
            return new Reply(1, "\"" + mac + "\" is invalid lladdr.\n");
        }
        boolean isMulticast = mac != null && Character.digit(mac.charAt(1), 16) % 2 == 1;
        if (!(port instanceof Nic nic) || index >= nic.vfs().size() || isMulticast) {
            return INVALID;
        }
        nic.vfs()
                .get(index)
                .set(
                        machine,
                        mac == null ? null : mac.toLowerCase(Locale.ROOT),
                        trust == null ? null : trust.equals("on"),
                        "ip link set");
        return Reply.OK;
    }
}
