package io.harvesterhci.vgpu.cluster.doctor.device;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Where a PCI function, USB device or NIC stands. */
public enum DeviceState {
    /** The host has it, and can spare it. */
    FREE,
    /** The host needs it. */
    PROTECTED,
    /** A GPU that is enabled for vGPUs, or a NIC that has virtual functions. */
    SHARED,
    /** It has been asked for, and no VM can have it yet. */
    PENDING,
    /** A VM can have it. */
    CLAIMED,
    HELD,
    RELEASING,
    MISSING;

    @JsonValue
    public String code() {
        return name().toLowerCase(Locale.ROOT);
    }
}
