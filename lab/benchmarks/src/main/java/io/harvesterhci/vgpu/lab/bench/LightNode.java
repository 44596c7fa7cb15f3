package io.harvesterhci.vgpu.lab.bench;

import static java.util.stream.Collectors.toMap;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.agent.Agent;
import io.harvesterhci.vgpu.agent.context.AgentSettings;
import io.harvesterhci.vgpu.agent.context.Machine;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.context.PassTriggers;
import io.harvesterhci.vgpu.deviceplugin.Advertiser;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.deviceplugin.Device;
import io.harvesterhci.vgpu.deviceplugin.PodResources;
import io.harvesterhci.vgpu.deviceplugin.Resource;
import io.harvesterhci.vgpu.host.nfd.LabelSink;
import io.harvesterhci.vgpu.host.nvidia.output.XidLog;
import io.harvesterhci.vgpu.host.passthrough.PassthroughHost;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;

/** The real agent's logic on four simulated A2 in this process, with a driver that takes no time and no kubelet. */
final class LightNode implements PodResources, PassTriggers, Advertiser {
    static final int CARDS = 4;
    static final int SLOTS = 64;

    /** Nothing changes behind the agents here, and a hundred real ones would have a core each for their rescans. */
    private static final Duration RESCAN = Duration.ofHours(1);

    private static final Duration STATUS_PERIOD = Duration.ofSeconds(10);

    private final Node self;
    private final NodeCache cluster;
    private final ScheduledExecutorService threads;
    private final Agent agent;
    private final Map<String, Loop> loops = new ConcurrentHashMap<>();
    private final Consumer<Map<String, String>> status;
    private volatile Map<String, String> amounts = Map.of();
    private Map<String, String> reported = Map.of();
    private volatile boolean stopped;

    /** Takes what writes the amounts of its resources to its Node. */
    LightNode(Node self, NodeCache cluster, ScheduledExecutorService threads, Consumer<Map<String, String>> status) {
        this.self = self;
        this.cluster = cluster;
        this.threads = threads;
        this.status = status;
        InProcessHost host = new InProcessHost(Collections.nCopies(CARDS, "a2"));
        agent = new Agent(
                new AgentSettings(
                        self.getMetadata().getName(),
                        new ObjectName(Lab.SYSTEM, "kubevirt"),
                        RESCAN,
                        Duration.ofMinutes(2),
                        Set.of(),
                        new AgentSettings.Features(NodeResources.parse("*"), true, true, false)),
                cluster,
                new Machine(
                        host,
                        () -> Optional.of(host),
                        Optional::empty,
                        new XidLog(Set.of(), () -> {}),
                        this,
                        this,
                        LabelSink.NONE,
                        PassthroughHost.of(host, host, host, device -> {})),
                this,
                InstantSource.system());
        wake("status", this::reportStatus);
    }

    int advertised() {
        return amounts.values().stream().mapToInt(Integer::parseInt).sum();
    }

    void wakeAllGpus() {
        cluster.gpus().list().forEach(gpu -> gpu(gpu.getMetadata().getName()));
    }

    void stop() {
        stopped = true;
        loops.values().forEach(Loop::stop);
    }

    @Override
    public void node() {
        wake("node", () -> agent.reconcileNode(self));
    }

    @Override
    public void passthrough() {}

    @Override
    public List<Assignment> assignments() {
        return List.of();
    }

    @Override
    public Map<String, Set<String>> served() {
        return Map.of();
    }

    @Override
    public void gpu(String objectName) {
        wake(objectName, () -> agent.reconcileGpu(objectName));
    }

    @Override
    public void advertise(List<Resource> snapshot) {
        amounts = snapshot.stream()
                .collect(toMap(
                        Resource::name,
                        resource -> String.valueOf(resource.devices().stream()
                                .filter(Device::healthy)
                                .count())));
    }

    @Override
    public Map<String, String> failures() {
        return Map.of();
    }

    private Duration reportStatus() {
        Map<String, String> now = amounts;
        if (!now.equals(reported)) {
            status.accept(now);
            reported = now;
        }
        return STATUS_PERIOD;
    }

    private void wake(String name, Callable<Duration> pass) {
        if (!stopped) {
            loops.computeIfAbsent(name, key -> new Loop(threads, pass)).wake();
        }
    }
}
