package io.harvesterhci.vgpu.host.devices;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.host.fs.DriverText;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The interfaces that the host's routes lead through, and those of them that have a default route. */
record Routes(Set<String> routed, Set<String> defaults) {
    static final String IPV4 = "proc/1/net/route";
    static final String IPV6 = "proc/1/net/ipv6_route";

    /** Every interface that is up has these: link-local and multicast. */
    private static final Pattern AUTOMATIC = Pattern.compile("fe[89ab]|ff");

    static Routes read(HostFiles files) throws IOException {
        return parse(files.read(IPV4).orElse(""), files.read(IPV6).orElse(""));
    }

    static Routes parse(String ipv4, String ipv6) throws IOException {
        Routes routes = new Routes(new TreeSet<>(), new TreeSet<>());
        // Interface, destination, gateway, flags, references, uses, metric, mask.
        for (String[] route : rows(ipv4, IPV4, 8)) {
            if (!route[0].equals("Iface")) {
                routes.add(route[0], route[7].equals("00000000"));
            }
        }
        // Destination and its length, source and its length, next hop, metric, references, uses, flags, interface.
        for (String[] route : rows(ipv6, IPV6, 9)) {
            if (route.length > 9 && !AUTOMATIC.matcher(route[0]).lookingAt()) {
                routes.add(route[9], route[1].equals("00"));
            }
        }
        return routes;
    }

    private static List<String[]> rows(String text, String table, int leastFields) throws IOException {
        List<String[]> rows =
                DriverText.lines(text).stream().map(line -> line.split(" ", -1)).toList();
        if (rows.stream().anyMatch(row -> row.length < leastFields)) {
            throw new IOException("/" + table + ": it has a line that is no route");
        }
        return rows;
    }

    /** A table that reads the same, with no address in it. */
    String withoutAddresses() {
        return routed.stream()
                .map(name -> name + " 0 0 0 0 0 0 " + (defaults.contains(name) ? "00000000" : "FFFFFFFF"))
                .collect(joining("\n"));
    }

    private void add(String name, boolean isDefault) {
        routed.add(name);
        if (isDefault) {
            defaults.add(name);
        }
    }
}
