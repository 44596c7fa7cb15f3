package io.harvesterhci.vgpu.host.devices;

import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The host's network interfaces that are hardware, and which of them the host or a cluster network needs. */
final class NetworkPorts {
    private static final String CLASS = "sys/class/net";
    private static final String MANAGEMENT_BRIDGE = "mgmt-br";
    private static final Set<Integer> USB_NETWORK_CLASSES = Set.of(0x02, 0xe0, 0xef, 0xff);

    private final HostFiles files;
    private final Map<String, DevicePath> ports = new TreeMap<>();
    private final Map<PciAddress, List<String>> byFunction = new HashMap<>();
    private final Set<String> interfaces = new HashSet<>();
    private final List<IOException> untraced = new ArrayList<>();

    private NetworkPorts(HostFiles files) {
        this.files = files;
    }

    static NetworkPorts read(HostFiles files) {
        NetworkPorts found = new NetworkPorts(files);
        try {
            // That one is a file of the bonding driver.
            files.list(CLASS).stream()
                    .filter(name -> !name.equals("bonding_masters"))
                    .forEach(found::trace);
        } catch (IOException e) {
            found.untraced.add(e);
        }
        return found;
    }

    private void trace(String name) {
        interfaces.add(name);
        try {
            DevicePath.follow(files, CLASS + "/" + name)
                    .filter(DevicePath::isPluggedIn)
                    .ifPresent(path -> {
                        ports.put(name, path);
                        path.nearestFunction()
                                .filter(function -> path.nearestUsbDevice().isEmpty())
                                .ifPresent(function -> byFunction
                                        .computeIfAbsent(function, unused -> new ArrayList<>())
                                        .add(name));
                    });
        } catch (IOException e) {
            untraced.add(e);
        }
    }

    List<String> namesOf(PciAddress function) {
        return byFunction.getOrDefault(function, List.of());
    }

    /** In the order in which the uses best explain a refusal. */
    void findUses(Map<String, String> uplinks, Uses uses) {
        noteUnder(MANAGEMENT_BRIDGE, "carries the management network, " + MANAGEMENT_BRIDGE, uses);
        new TreeMap<>(uplinks)
                .forEach((name, config) -> noteUnder(name, "is an uplink of the VlanConfig " + config, uses));
        try {
            Routes routes = Routes.read(files);
            routes.defaults().forEach(name -> noteUnder(name, "carries the host's default route", uses));
            routes.routed().forEach(name -> note(name, "has a route of the host", uses));
        } catch (IOException e) {
            ports.forEach((name, path) -> uses.add(path, Uses.unknown("its interface " + name, e)));
        }
        ports.forEach((name, path) -> noteUpper(name, path, uses));
        if (!untraced.isEmpty()) {
            uses.addToEach(
                    function -> function.classId().startsWith("02")
                            && namesOf(function.address()).isEmpty(),
                    device -> USB_NETWORK_CLASSES.contains(device.classCode()),
                    Uses.unknown("its network interface", untraced.get(0)));
        }
    }

    /** Any port with something on top of it counts, so one that is not reached from above still is protected. */
    private void noteUpper(String name, DevicePath path, Uses uses) {
        try {
            Optional<String> master = files.linkName(path + "/master");
            if (master.isPresent()) {
                note(name, "is a member of " + master.get(), uses);
            } else {
                neighbours(name, "upper_").forEach(upper -> note(name, "carries " + upper, uses));
            }
        } catch (IOException e) {
            uses.add(path, Uses.unknown("its interface " + name, e));
        }
    }

    /** Down through bridges, bonds and VLANs. */
    private void noteUnder(String top, String clause, Uses uses) {
        Set<String> seen = new HashSet<>();
        Deque<String> next = new ArrayDeque<>(List.of(top));
        while (!next.isEmpty()) {
            String name = next.remove();
            if (interfaces.contains(name) && seen.add(name)) {
                note(name, clause, uses);
                next.addAll(lowerOf(name));
            }
        }
    }

    private List<String> lowerOf(String name) {
        try {
            return neighbours(name, "lower_");
        } catch (IOException e) {
            // Only the better wording is lost: see noteUpper.
            return List.of();
        }
    }

    private List<String> neighbours(String name, String prefix) throws IOException {
        return files.list(CLASS + "/" + name).stream()
                .filter(entry -> entry.startsWith(prefix))
                .map(entry -> entry.substring(prefix.length()))
                .toList();
    }

    private void note(String name, String clause, Uses uses) {
        DevicePath path = ports.get(name);
        if (path != null) {
            uses.add(path, Uses.host("Its interface " + name + " " + clause + "."));
        }
    }
}
