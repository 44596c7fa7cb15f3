package io.harvesterhci.vgpu.host.nvidia.tools;

import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.fs.HostException;
import java.util.Optional;

/** Finds the node's driver. It is asked before every command, because driver pods come and go. */
@FunctionalInterface
public interface DriverLocator {
    /** Empty if the driver is not in this kind of place. Fails if it is, but is not ready. */
    Optional<Shell> locate() throws HostException, InterruptedException;

    /** Looks here first, and then there. */
    default DriverLocator orElse(DriverLocator other) {
        return () -> {
            Optional<Shell> here = locate();
            return here.isPresent() ? here : other.locate();
        };
    }
}
