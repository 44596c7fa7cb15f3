package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;

/** Why the driver will not create a vGPU. Only the errno for a missing MIG instance is confirmed. */
enum Refusal {
    FULL(Code.ENOSPC, Code.EINVAL),
    WRONG_SIZE(Code.ENOSPC, Code.EIO),
    UNKNOWN_TYPE(Code.EINVAL, Code.ENODEV),
    OCCUPIED(Code.ENOSPC, Code.EPERM),
    NO_INSTANCE(Code.EIO, Code.EIO);

    final Code usual;
    final Code other;

    Refusal(Code usual, Code other) {
        this.usual = usual;
        this.other = other;
    }
}
