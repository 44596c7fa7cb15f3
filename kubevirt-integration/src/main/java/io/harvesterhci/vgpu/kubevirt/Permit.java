package io.harvesterhci.vgpu.kubevirt;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;

/** An entry of {@code permittedHostDevices} for a resource that a plugin other than virt-handler's serves. */
public record Permit(DeviceKind kind, String selector, String resourceName) implements Comparable<Permit> {
    private static final Comparator<Permit> ORDER = Comparator.comparing(Permit::resourceName)
            .thenComparing(Permit::kind)
            .thenComparing(Permit::selector);

    public Permit {
        requireNonNull(kind, "kind");
        requireNonNull(selector, "selector");
        requireNonNull(resourceName, "resourceName");
    }

    /** virt-handler compares type names after turning spaces into underscores, and PCI ids in any case. */
    public boolean selectsSameAs(Permit other) {
        return kind == other.kind
                && (kind == DeviceKind.PCI
                        ? selector.equalsIgnoreCase(other.selector)
                        : selector.replace(' ', '_').equals(other.selector.replace(' ', '_')));
    }

    @Override
    public int compareTo(Permit other) {
        return ORDER.compare(this, other);
    }
}
