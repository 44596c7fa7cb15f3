package io.harvesterhci.vgpu.host.ids;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a resource name of the names in {@code pci.ids}, by the rules of pcidevices 1.9. */
final class PciResourceName {
    private static final Pattern SHORT_NAME = Pattern.compile("\\[([^\\]/]*)");
    private static final int LIMIT = 60;

    private PciResourceName() {}

    static String of(@Nullable String vendor, @Nullable String product, String deviceId) {
        String domain = domain(requireNonNullElse(vendor, ""));
        String name = requireNonNullElse(product, "")
                .strip()
                .toUpperCase(Locale.ROOT)
                .replaceAll("[/.]|\\s+", "_")
                .replaceAll("[^A-Z0-9_]", "")
                // The kubelet refuses an underscore at either end.
                .replaceAll("^_+|_+$", "");
        if (domain.length() + name.length() > LIMIT) {
            name = name.replace("VIRTUAL_FUNCTION", "VF");
        }
        return domain + "/" + (name.isEmpty() || domain.length() + name.length() > LIMIT ? deviceId : name);
    }

    private static String domain(String vendor) {
        Matcher bracketed = SHORT_NAME.matcher(vendor);
        String word = bracketed.find() ? bracketed.group(1) : vendor.split(" ", 2)[0];
        String label = word.replaceAll("[^A-Za-z0-9]", "").toLowerCase(Locale.ROOT);
        return (label.isEmpty() ? "unknown" : label) + ".com";
    }
}
