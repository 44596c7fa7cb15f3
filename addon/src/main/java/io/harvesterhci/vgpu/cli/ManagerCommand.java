package io.harvesterhci.vgpu.cli;

import io.harvesterhci.vgpu.runtime.ManagerService;
import io.harvesterhci.vgpu.runtime.Service;
import java.net.InetSocketAddress;
import picocli.CommandLine.Command;

@Command(name = "manager", description = "Installs the CRDs, and keeps KubeVirt's permit list and the node labels.")
final class ManagerCommand extends ServiceCommand {
    @Override
    Service service(InetSocketAddress health) {
        return new ManagerService(kubeVirt, health);
    }
}
