package io.harvesterhci.vgpu.app.manager;

import io.harvesterhci.vgpu.app.service.Service;
import io.harvesterhci.vgpu.app.service.ServiceCommand;
import io.harvesterhci.vgpu.cluster.handover.OwnedNodes;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.webhook.WebhookSettings;
import io.harvesterhci.vgpu.manager.node.ManagerSettings;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "manager",
        description =
                "Installs the CRDs, serves admission, and keeps the pools, KubeVirt's permit list and the node labels.",
        subcommands = RemoveGatesCommand.class)
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class ManagerCommand extends ServiceCommand {
    @Option(
            names = "--owned-nodes",
            paramLabel = "LABELS",
            description =
                    "Selects nodes that Harvester's own controller is kept off, or * for all. Repeat it for more.")
    List<OwnedNodes.Choice> ownedNodes = new ArrayList<>();

    @Option(
            names = "--webhooks",
            paramLabel = "NAMESPACE/NAME",
            description = "Serves admission behind this Service, on the health checks' address. Its"
                    + " Secret and the webhook configurations have the same name.")
    @Nullable
    ObjectName webhooks;

    @Option(names = "--webhook-port", paramLabel = "PORT", defaultValue = "8443", description = "Their port.")
    int webhookPort;

    @Option(
            names = "--certificate-lifetime",
            paramLabel = "TIME",
            defaultValue = "90d",
            description = "That of their certificate, which is renewed after two thirds.")
    Duration certificateLifetime;

    @Option(
            names = "--driver-namespace",
            paramLabel = "NAME",
            defaultValue = "harvester-system",
            description = "That of the driver pods, which the webhooks keep while VMs hold vGPUs.")
    String driverNamespace;

    @Option(
            names = "--driver-selector",
            paramLabel = "LABELS",
            defaultValue = "app=nvidia-driver-daemonset",
            description = "Selects them.")
    String driverSelector;

    @Option(
            names = "--driver-addon",
            paramLabel = "NAME",
            defaultValue = "nvidia-driver-toolkit",
            description = "The Harvester Addon that runs them. Empty for none.")
    String driverAddon;

    @Option(
            names = "--node-labels",
            paramLabel = "WHEN",
            defaultValue = "auto",
            description =
                    "Labels nodes with their GPUs: always, never, or auto for those without Node Feature Discovery.")
    ManagerSettings.Labelling nodeLabels;

    @Option(
            names = "--evict-after",
            paramLabel = "TIME",
            defaultValue = "15s",
            description = "How long a GPU must not be shareable before its reclaimed VMs are stopped.")
    Duration evictAfter;

    @Option(
            names = "--passthrough",
            paramLabel = "BOOL",
            arity = "1",
            description = "Also installs the CRDs for PCI, USB and NIC passthrough.")
    boolean passthrough;

    @Override
    protected Service service(InetSocketAddress health) {
        InetSocketAddress address = addressWith("--webhook-port", webhookPort);
        WebhookSettings.Driver driver = new WebhookSettings.Driver(driverNamespace, driverSelector, driverAddon);
        return new ManagerService(
                kubeVirt,
                health,
                passthrough,
                new ManagerSettings(new OwnedNodes(ownedNodes), nodeLabels, nodeResources, evictAfter),
                Optional.ofNullable(webhooks)
                        .map(name -> new WebhookSettings(name, address, certificateLifetime, driver)));
    }
}
