package io.harvesterhci.vgpu.host.nvidia.tools;

import io.harvesterhci.vgpu.host.command.HostShell;
import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.fs.HostDirectory;
import io.harvesterhci.vgpu.host.kernel.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;

/** A driver that is installed on the node itself.  */
public final class HostInstalledDriver implements DriverLocator {
    private static final String DAEMON = "nvidia-vgpu-mgr";

    private final Path hostRoot;

    public HostInstalledDriver(Path hostRoot) {
        this.hostRoot = hostRoot.toAbsolutePath();
    }

    @Override
    public Optional<Shell> locate() {
        return isInstalled() ? Optional.of(new HostShell(hostRoot)) : Optional.empty();
    }

    /** Whether the driver's daemon runs anywhere on the node, be it in a pod. Empty if that cannot be seen. */
    public Optional<Boolean> daemonRuns() {
        try {
            return Optional.of(
                    !new Processes(new HostDirectory(hostRoot)).running(DAEMON).isEmpty());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public boolean isInstalled() {
        // An absolute link would be resolved against our root, and not the node's.
        return Files.exists(hostRoot.resolve(DriverCommands.SRIOV_MANAGE.substring(1)), LinkOption.NOFOLLOW_LINKS);
    }
}
