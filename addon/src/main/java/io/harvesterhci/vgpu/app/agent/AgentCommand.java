package io.harvesterhci.vgpu.app.agent;

import io.harvesterhci.vgpu.app.service.Service;
import io.harvesterhci.vgpu.app.service.ServiceCommand;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "agent",
        description = "Manages this node's GPUs and passthrough devices, and serves them to the kubelet.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class AgentCommand extends ServiceCommand {
    @Option(
            names = "--node-name",
            paramLabel = "NAME",
            required = true,
            description = "This node's name in Kubernetes.")
    String nodeName;

    @Option(names = "--host-root", paramLabel = "DIR", description = "Where the node's root is mounted.")
    Path hostRoot = Path.of("/");

    @Option(names = "--kubelet-dir", paramLabel = "DIR", description = "Holds device-plugins and pod-resources.")
    Path kubeletDirectory = Path.of("/var/lib/kubelet");

    @Option(
            names = "--rescan-interval",
            paramLabel = "TIME",
            defaultValue = "10s",
            description = "The longest time between two scans of sysfs.")
    Duration rescanInterval;

    @Option(
            names = "--driver-timeout",
            paramLabel = "TIME",
            defaultValue = "2m",
            description = "The time limit of one driver command.")
    Duration driverTimeout;

    @Option(names = "--driver-namespace", paramLabel = "NAME", description = "The driver pod's namespace.")
    String driverNamespace = "harvester-system";

    @Option(names = "--driver-selector", paramLabel = "LABELS", description = "The driver pod's label selector.")
    String driverSelector = "app=nvidia-driver-daemonset";

    @Option(
            names = "--driver-container",
            paramLabel = "NAME",
            description = "The container that has the driver's tools.")
    String driverContainer = "nvidia-driver-ctr";

    @Option(
            names = "--driver-ready-file",
            paramLabel = "FILE",
            description = "Exists there once the driver has loaded. Empty for none.")
    String driverReadyFile = "/tmp/ready";

    @Option(
            names = "--fatal-xids",
            paramLabel = "CODES",
            defaultValue = "48,62,64,79,95,110,119,120,136,140,143,155,156,158",
            description = "The XID errors that make a GPU unhealthy. Empty for none.")
    XidCodes fatalXids;

    @Option(
            names = "--feature-dir",
            paramLabel = "DIR",
            description = "Where to keep a file with the node's labels for Node Feature Discovery.")
    @Nullable
    Path featureDirectory;

    @Option(
            names = "--topology",
            paramLabel = "BOOL",
            arity = "1",
            description = "Reports RDMA NICs, and advises the kubelet on which vGPUs to pick.")
    boolean topology = true;

    @Option(names = "--reclaim", paramLabel = "BOOL", arity = "1", description = "Lets pools offer reclaimed vGPUs.")
    boolean reclaim = true;

    @Option(
            names = "--passthrough",
            paramLabel = "BOOL",
            arity = "1",
            description = "Serves PCI, USB and NIC passthrough.")
    boolean passthrough;

    @Override
    protected Service service(InetSocketAddress health) {
        return new AgentService(this, health);
    }
}
