package io.harvesterhci.vgpu.lab.harvester.stock.passthrough;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The part of stock's PCI id list that the lab needs, and the names that it makes of it. */
final class PciIds {
    private static final int LONGEST_NAME = 60;
    private static final Map<String, String> NAMES = Map.ofEntries(
            Map.entry("10de", "NVIDIA Corporation"),
            Map.entry("10de:1eb8", "TU104GL [Tesla T4]"),
            Map.entry("10de:26b9", "AD102GL [L40S]"),
            Map.entry("144d", "Samsung Electronics Co Ltd"),
            Map.entry("144d:a808", "NVMe SSD Controller SM981/PM981/PM983"),
            Map.entry("15b3", "Mellanox Technologies"),
            Map.entry("8086", "Intel Corporation"),
            Map.entry("8086:10ed", "82599 Ethernet Controller Virtual Function"),
            Map.entry("8086:1520", "I350 Ethernet Controller Virtual Function"),
            Map.entry("8086:1521", "I350 Gigabit Network Connection"));

    private PciIds() {}

    static String resourceName(String vendor, String device) {
        String domain = NAMES.getOrDefault(vendor, "unknown").split(" ", 2)[0].toLowerCase(Locale.ROOT) + ".com";
        String product = NAMES.getOrDefault(vendor + ":" + device, "")
                .toUpperCase(Locale.ROOT)
                .replaceAll("[/.]|\\s+", "_")
                .replaceAll("\\W", "");
        return Stream.of(product, product.replace("VIRTUAL_FUNCTION", "VF"), device)
                .filter(name -> !name.isEmpty() && domain.length() + name.length() <= LONGEST_NAME)
                .map(name -> domain + "/" + name)
                .findFirst()
                .orElseThrow();
    }

    static String description(String classId, String vendor, String device) {
        return "Class %s: %s %s"
                .formatted(
                        classId,
                        NAMES.getOrDefault(vendor, "Vendor " + vendor),
                        NAMES.getOrDefault(vendor + ":" + device, "Device " + device));
    }
}
