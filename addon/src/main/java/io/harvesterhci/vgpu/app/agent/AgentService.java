package io.harvesterhci.vgpu.app.agent;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.agent.Agent;
import io.harvesterhci.vgpu.agent.context.AgentSettings;
import io.harvesterhci.vgpu.agent.context.Machine;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.app.service.HealthServer;
import io.harvesterhci.vgpu.app.service.Metrics;
import io.harvesterhci.vgpu.app.service.Service;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.deviceplugin.DevicePlugins;
import io.harvesterhci.vgpu.deviceplugin.PodResourcesClient;
import io.harvesterhci.vgpu.host.command.HostShell;
import io.harvesterhci.vgpu.host.fs.HostDirectory;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.TimeLimitedFiles;
import io.harvesterhci.vgpu.host.kernel.KernelLog;
import io.harvesterhci.vgpu.host.kernel.Uevent;
import io.harvesterhci.vgpu.host.kernel.UeventSocket;
import io.harvesterhci.vgpu.host.nfd.FeatureFile;
import io.harvesterhci.vgpu.host.nfd.LabelSink;
import io.harvesterhci.vgpu.host.nvidia.output.XidLog;
import io.harvesterhci.vgpu.host.nvidia.tools.HostInstalledDriver;
import io.harvesterhci.vgpu.host.passthrough.PassthroughHost;
import io.harvesterhci.vgpu.host.passthrough.UsbFileOwner;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.runtime.Controllers;
import io.harvesterhci.vgpu.kube.runtime.CrdInstaller;
import io.kubevirt.v1.KubeVirt;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent as it runs in its pod. */
final class AgentService implements Service {
    private static final Logger LOG = LoggerFactory.getLogger(AgentService.class);

    /** How long the pass for passthrough waits for one write to sysfs. */
    private static final Duration WRITE_LIMIT = Duration.ofSeconds(5);

    private final AgentCommand options;
    private final InetSocketAddress healthAddress;
    private final AgentSettings settings;
    private final DriverPodSettings driverPod;
    private final @Nullable FeatureFile featureFile;
    private final Metrics metrics = new Metrics();
    private final Controllers controllers = new Controllers("harvester-vgpu-agent");
    private final AgentWatches watches;
    private volatile @Nullable DevicePlugins plugins;
    private volatile @Nullable Agent agent;

    AgentService(AgentCommand options, InetSocketAddress healthAddress) {
        this.options = options;
        this.healthAddress = healthAddress;
        settings = new AgentSettings(
                options.nodeName,
                options.kubeVirt,
                options.rescanInterval,
                options.driverTimeout,
                options.fatalXids.codes(),
                new AgentSettings.Features(
                        options.nodeResources, options.topology, options.reclaim, options.passthrough));
        driverPod = new DriverPodSettings(
                options.driverNamespace, options.driverSelector, options.driverContainer, options.driverReadyFile);
        featureFile = options.featureDirectory == null ? null : new FeatureFile(options.featureDirectory);
        watches = new AgentWatches(settings, driverPod);
    }

    @Override
    public String run() throws IOException, InterruptedException {
        DevicePlugins started =
                DevicePlugins.start(options.kubeletDirectory.resolve("device-plugins"), this::triggerDevicePasses);
        plugins = started;
        try (HealthServer ignored = new HealthServer(healthAddress, this::whyNotAlive, this::whyNotReady, metrics);
                PodResourcesClient podResources =
                        new PodResourcesClient(options.kubeletDirectory.resolve("pod-resources"))) {
            XidLog xids = listenToKernel();

            awaitCluster();
            DriverPods driverPods = new DriverPods(controllers.client(), settings.nodeName(), driverPod);
            HostInstalledDriver hostDriver = new HostInstalledDriver(options.hostRoot);
            DriverPodHealth driverHealth = new DriverPodHealth(driverPod, driverPods::shellOf, hostDriver);
            watches.driverPods.onChange(pod -> driverHealth.podChanged());
            HostFiles files = new HostDirectory(options.hostRoot);
            Machine machine = new Machine(
                    files,
                    driverPods.orElse(hostDriver),
                    driverHealth,
                    xids,
                    started,
                    podResources,
                    requireNonNullElse(featureFile, LabelSink.NONE),
                    PassthroughHost.of(
                            files,
                            new TimeLimitedFiles(files, WRITE_LIMIT, InstantSource.system()),
                            new HostShell(options.hostRoot),
                            UsbFileOwner.under(options.hostRoot)));
            Agent logic = new Agent(settings, watches.openCache(controllers), machine, watches, InstantSource.system());
            agent = logic;
            controllers.start(watches.controllersFor(logic), overrider -> {});
            startDaemon("driver-health", () -> driverHealth.follow(watches.driverPods, watches.gpuTrigger::fire));
            AgentMetrics.register(metrics, logic);
            LOG.info("Managing the GPUs of node {}", settings.nodeName());
            return controllers.awaitFailure();
        }
    }

    /** The plugins close before passes are interrupted, so that the kubelet never hears of half a pass. */
    @Override
    public void stop() {
        if (agent != null) {
            agent.halt();
        }
        if (featureFile != null) {
            remove(featureFile);
        }
        if (plugins != null) {
            plugins.close();
        }
        controllers.stop();
        LOG.info("Stopped. The vGPUs stay as they are.");
    }

    private static void remove(FeatureFile file) {
        try {
            file.close();
        } catch (IOException e) {
            LOG.warn("Could not remove the feature file, whose labels will expire: {}", e.toString());
        }
    }

    /** Both readers block in the kernel, so they end only with the process. */
    private XidLog listenToKernel() {
        XidLog xids = new XidLog(settings.fatalXids(), this::onXid);
        startDaemon("kernel-log", () -> KernelLog.follow(options.hostRoot.resolve("dev/kmsg"), xids::accept));
        startDaemon("uevents", () -> UeventSocket.listen(this::onUevent, this::triggerAllPasses));
        return xids;
    }

    private void onXid() {
        if (agent != null && controllers.isStarted()) {
            agent.noticeXids();
        }
        triggerAllPasses();
    }

    private void onUevent(Uevent event) {
        watches.gpuTrigger.fireFor(gpu -> Names.addressOf(settings.nodeName(), Metadata.nameOf(gpu))
                .filter(event::concernsGpuAt)
                .isPresent());
        if (event.mayBeGpu()) {
            watches.nodeTrigger.fire();
        }
        if (event.concernsPassthrough()) {
            watches.passthrough();
        }
    }

    private void triggerAllPasses() {
        watches.nodeTrigger.fire();
        triggerDevicePasses();
    }

    private void triggerDevicePasses() {
        watches.gpuTrigger.fire();
        watches.passthrough();
    }

    private static void startDaemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }

    private void awaitCluster() throws InterruptedException {
        String namespace = settings.kubeVirt().namespace();
        controllers.awaitKinds(List.of(VGPUNode.class), namespace, "the manager");
        controllers.awaitKinds(CrdInstaller.HARVESTER_KINDS, namespace, "the manager");
        if (options.passthrough) {
            controllers.awaitKinds(CrdInstaller.PASSTHROUGH_KINDS, namespace, "the manager");
        }
        controllers.awaitKinds(List.of(KubeVirt.class), namespace, "KubeVirt");
        controllers.retry(
                "find Node " + settings.nodeName(),
                () -> controllers.client().nodes().withName(settings.nodeName()).require());
    }

    private List<String> whyNotAlive() {
        List<String> reasons = new ArrayList<>(controllers.whyNotAlive());
        if (plugins == null || !plugins.isRunning()) {
            reasons.add("the device plugins' supervisor has ended");
        }
        return reasons;
    }

    private List<String> whyNotReady() {
        List<String> reasons = new ArrayList<>(controllers.whyNotReady());
        reasons.addAll(
                agent != null && controllers.isStarted() ? agent.whyNotReady() : List.of("not managing GPUs yet"));
        return reasons;
    }
}
