package io.harvesterhci.vgpu.host.devices;

import io.harvesterhci.vgpu.host.fs.DriverText;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The interfaces that the host's routes lead through, and those of them that have a default route. */
record Routes(Set<String> routed, Set<String> defaults) {
    private static final String IPV4 = "proc/1/net/route";
    private static final String IPV6 = "proc/1/net/ipv6_route";

    /** Every interface that is up has these: link-local and multicast. */
    private static final Pattern AUTOMATIC = Pattern.compile("fe[89ab]|ff");

    static Routes read(HostFiles files) throws IOException {
        Routes routes = new Routes(new TreeSet<>(), new TreeSet<>());
        // Interface, destination, gateway, flags, references, uses, metric, mask.
        for (String[] route : rows(files, IPV4, 8)) {
            if (!route[0].equals("Iface")) {
                routes.add(route[0], route[7].equals("00000000"));
            }
        }
        // Destination and its length, source and its length, next hop, metric, references, uses, flags, interface.
        for (String[] route : rows(files, IPV6, 9)) {
            if (route.length > 9 && !AUTOMATIC.matcher(route[0]).lookingAt()) {
                routes.add(route[9], route[1].equals("00"));
            }
        }
        return routes;
    }

    private static List<String[]> rows(HostFiles files, String table, int leastFields) throws IOException {
        List<String[]> rows = DriverText.lines(files.read(table).orElse("")).stream()
                .map(line -> line.split(" ", -1))
                .toList();
        if (rows.stream().anyMatch(row -> row.length < leastFields)) {
            throw new IOException("/" + table + ": it has a line that is no route");
        }
        return rows;
    }

    private void add(String name, boolean isDefault) {
        routed.add(name);
        if (isDefault) {
            defaults.add(name);
        }
    }
}
