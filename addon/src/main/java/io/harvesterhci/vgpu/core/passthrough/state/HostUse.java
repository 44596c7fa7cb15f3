package io.harvesterhci.vgpu.core.passthrough.state;

/**
 * Why a device is not ours to give.
 *
 * @param description a sentence that says what uses it, as in "It has the disk sda, of which /usr/local is mounted."
 */
public record HostUse(Kind kind, String description) {
    /** The strongest first. */
    public enum Kind {
        /** A disk or a link that the host, Longhorn or a cluster network needs, or one that is so for all we know. */
        HOST,
        /** It has virtual functions, vGPUs or claimed USB devices, which can be given up. */
        PARENT,
        /** A disk under an active volume that is not mounted. A host may activate a guest's volumes as it boots. */
        VOLUME
    }

    /** This one, unless the other is stronger. */
    public HostUse orStronger(HostUse other) {
        return other.kind.compareTo(kind) < 0 ? other : this;
    }
}
