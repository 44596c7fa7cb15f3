package io.harvesterhci.vgpu.model;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The address of a PCI function. Text from objects becomes a path or an argument only by way of this type. */
public record PciAddress(long domain, int bus, int device, int function) implements Comparable<PciAddress> {
    private static final Pattern WRITTEN =
            Pattern.compile("(\\p{XDigit}{4,8}):(\\p{XDigit}{2}):([01]\\p{XDigit})\\.([0-7])");
    private static final Pattern COMPACT = Pattern.compile("([0-9a-f]{4,8})([0-9a-f]{2})([01][0-9a-f])([0-7])");
    private static final Comparator<PciAddress> ORDER = Comparator.comparingLong(PciAddress::domain)
            .thenComparingInt(PciAddress::bus)
            .thenComparingInt(PciAddress::device)
            .thenComparingInt(PciAddress::function);

    /** Reads the kernel's spelling, {@code 0000:3b:00.4}, and that of nvidia-smi, {@code 00000000:3B:00.4}. */
    public static Optional<PciAddress> parse(@Nullable String text) {
        return text == null ? Optional.empty() : match(WRITTEN.matcher(text));
    }

    static Optional<PciAddress> parseCompact(String text) {
        return match(COMPACT.matcher(text));
    }

    private static Optional<PciAddress> match(Matcher parts) {
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(new PciAddress(
                Long.parseLong(parts.group(1), 16),
                Integer.parseInt(parts.group(2), 16),
                Integer.parseInt(parts.group(3), 16),
                Integer.parseInt(parts.group(4), 16)));
    }

    String compact() {
        return toString().replace(":", "").replace(".", "");
    }

    @Override
    public int compareTo(PciAddress other) {
        return ORDER.compare(this, other);
    }

    /** Every sysfs path is made of this, and a format string would take a tenth of a pass. */
    @Override
    public String toString() {
        return hex(domain, 4) + ":" + hex(bus, 2) + ":" + hex(device, 2) + "." + hex(function, 1);
    }

    private static String hex(long value, int leastDigits) {
        String digits = Long.toHexString(value);
        return "0".repeat(Math.max(0, leastDigits - digits.length())) + digits;
    }
}
