package io.harvesterhci.vgpu.host.devices;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.host.fs.HostSnapshot;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** What {@link DeviceHost} has read, as part of a snapshot that people send with a bug report. */
public final class DeviceSnapshots {
    private static final String WITHHELD = "(withheld)";

    /** udev names a USB NIC after its MAC address. */
    private static final Pattern MAC_IN_NAME = Pattern.compile("(?<=(en|wl|ww)x)[0-9a-f]{12}");

    private DeviceSnapshots() {}

    /** Not so in one from release 0.1.0. */
    public static boolean hasDevices(HostSnapshot snapshot) {
        return snapshot.directories().containsKey(BlockDevices.CLASS)
                || snapshot.errors().containsKey("list " + BlockDevices.CLASS);
    }

    /** Without serial numbers, MAC and IP addresses, and mounts' options. The same devices come out as protected. */
    public static HostSnapshot redacted(HostSnapshot snapshot) {
        Map<String, String> files = new TreeMap<>(snapshot.files());
        files.replaceAll((file, text) -> file.endsWith("/serial") ? WITHHELD : text);
        files.computeIfPresent(Mount.TABLE, (file, text) -> mountsOfDisks(text));
        files.put(Routes.IPV4, routes(files.getOrDefault(Routes.IPV4, ""), files.getOrDefault(Routes.IPV6, "")));
        files.remove(Routes.IPV6);
        Map<String, String> aliases = new HashMap<>();
        UnaryOperator<String> alias = text -> MAC_IN_NAME
                .matcher(text)
                .replaceAll(mac -> aliases.computeIfAbsent(mac.group(), unused -> "%012x".formatted(aliases.size())));
        return new HostSnapshot(
                edited(
                        snapshot.directories(),
                        alias,
                        names -> names.stream().map(alias).toList()),
                edited(files, alias, alias),
                edited(snapshot.links(), alias, alias),
                edited(snapshot.errors(), alias, alias));
    }

    private static String mountsOfDisks(String table) {
        try {
            return Mount.parseAll(table).stream()
                    .filter(mount -> !mount.isAnonymous()
                            || mount.source().startsWith("/dev/")
                            || mount.isOfDeviceFile()
                            || mount.point().equals("/"))
                    .map(Mount::withoutOptions)
                    .collect(joining("\n"));
        } catch (IOException e) {
            return WITHHELD;
        }
    }

    private static String routes(String ipv4, String ipv6) {
        try {
            return Routes.parse(ipv4, ipv6).withoutAddresses();
        } catch (IOException e) {
            return WITHHELD;
        }
    }

    private static <V> Map<String, V> edited(Map<String, V> map, UnaryOperator<String> key, UnaryOperator<V> value) {
        Map<String, V> edited = new TreeMap<>();
        map.forEach((path, content) -> edited.put(key.apply(path), value.apply(content)));
        return edited;
    }
}
