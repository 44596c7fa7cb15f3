package io.harvesterhci.vgpu.lab.faults.live;

import org.jspecify.annotations.Nullable;

/** A part of the lab has not answered, which a fault may account for. */
final class Unreachable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unreachable(String what, @Nullable Throwable cause) {
        super(what, cause);
    }
}
