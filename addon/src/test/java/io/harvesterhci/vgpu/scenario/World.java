package io.harvesterhci.vgpu.scenario;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.agent.Agent;
import io.harvesterhci.vgpu.agent.context.AgentSettings;
import io.harvesterhci.vgpu.agent.context.Machine;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.context.PassTriggers;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.host.nfd.LabelSink;
import io.harvesterhci.vgpu.host.nvidia.output.XidLog;
import io.harvesterhci.vgpu.kube.nodefeatures.NodeResources;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import io.harvesterhci.vgpu.lab.simulator.NvidiaSmi;
import io.harvesterhci.vgpu.lab.simulator.Quirk;
import io.harvesterhci.vgpu.lab.simulator.Reply;
import io.harvesterhci.vgpu.lab.simulator.SriovManage;
import io.harvesterhci.vgpu.lab.simulator.Sysfs;
import io.kubevirt.v1.KubeVirt;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The real agent and manager on the simulator, on one thread and a virtual clock. A pass runs when an object changes,
 * when it is asked for, or when the wait that it returned is over.
 */
final class World implements PassTriggers {
    static final String NODE = "node1";
    static final String GPU_ADDRESS = "0000:08:00.0";
    static final String GPU = "node1-000008000";
    static final String Q4 = "NVIDIA A2-4Q";
    static final String Q8 = "NVIDIA A2-8Q";
    static final Duration RESCAN = Duration.ofSeconds(10);
    private static final Set<Integer> FATAL_XIDS = Set.of(48, 79);

    /** Thrown from a hook to end the process that runs into it. */
    static final class Killed extends Error {}

    private final Timeline timeline = new Timeline();
    private final Map<String, Runnable> openVgpus = new HashMap<>();

    private XidLog xids;
    private int boots;

    final FakeApiServer api = new FakeApiServer(kind -> timeline.wake(pass -> Watches.wake(pass, kind)));
    final Caches caches = new Caches(api);
    final Harvester harvester = new Harvester(api, timeline::now);
    final FakeKubelet kubelet = new FakeKubelet();
    final Journal journal = new Journal();
    final SimulatedDriver driver = new SimulatedDriver(() -> this.host, this::stall);
    final List<String> commands = driver.scripts;
    final SimulatedFiles files = new SimulatedFiles(() -> this.host);
    final Passthrough passthrough = new Passthrough(this);
    Consumer<String> afterHardwareChange = line -> {};

    NvidiaHost host;
    Agent agent;
    AgentSettings.Features features = new AgentSettings.Features(NodeResources.parse("*"), true, true, false);
    LabelSink labels = LabelSink.NONE;
    /** How many of the kernel log's oldest records its ring buffer has lost. */
    int overwrittenRecords;

    boolean managerUp = true;
    boolean agentUp = true;

    /** Runs before the agent asks the API server itself for its pods, to fail that. */
    Runnable beforeListingPods = () -> {};

    /** The same, for a question without a short time limit. */
    Runnable beforeWaitingForPods = () -> {};

    World(String... models) {
        api.clock = timeline::now;
        registerNode();
        api.edit(KubeVirt.class, "kubevirt", "metadata: {namespace: harvester-system}");
        boot(new NvidiaHost(List.of(models), line -> {
            journal.add(line);
            afterHardwareChange.accept(line);
        }));
    }

    void registerNode() {
        api.edit(
                Node.class,
                NODE,
                "status: {conditions: [{type: Ready, status: 'True'}], nodeInfo: {bootID: boot-" + boots + "}}");
    }

    /** A world whose first GPU is on. */
    static World withGpuEnabled(String... models) {
        return new World(models).enableGpu();
    }

    static String slot(int index) {
        return "node1-000008%02x%d".formatted((index + 4) / 8, (index + 4) % 8);
    }

    /** The object of a slot of the first GPU, whatever its kind. */
    String slotAt(int index) {
        return api.store(VGPUDevice.class).list().stream()
                .map(slot -> slot.getMetadata().getName())
                .filter(name -> name.startsWith("node1-000008"))
                .skip(index)
                .findFirst()
                .orElse(slot(index));
    }

    World reboot() {
        List.copyOf(openVgpus.keySet()).forEach(this::stopVm);
        if (api.json(Node.class, NODE).isObject()) {
            api.edit(Node.class, NODE, "status: {nodeInfo: {bootID: boot-" + (boots + 1) + "}}");
        }
        boots++;
        boot(host.reboot());
        return this;
    }

    World with(Quirk... quirks) {
        Arrays.stream(quirks).forEach(quirk -> host.setQuirk(quirk, true));
        return this;
    }

    /** Reboots into a kernel on which the driver has this interface. */
    World on(Kernel kernel) {
        host.setNextKernel(kernel);
        return reboot();
    }

    World enableGpu() {
        settle().setGpuEnabled(true);
        return settle();
    }

    World annotate(Class<?> kind, String name, String key, String value) {
        api.edit(
                kind,
                name,
                "metadata: {annotations: {%s: %s}}".formatted(key, value == null ? null : '"' + value + '"'));
        return this;
    }

    World setMode(String mode) {
        return annotate(SRIOVGPUDevice.class, GPU, Keys.MODE_ANNOTATION, mode);
    }

    /** Enables the first GPU's MigConfiguration with a request, such as "2 1g.5gb", for each profile. */
    World layOut(String... requests) {
        String profiles = Arrays.stream(requests)
                .map(request -> request.split(" "))
                .map(words -> "{name: MIG %s, requested: %s}".formatted(words[1], words[0]))
                .collect(joining(", "));
        api.edit(
                MigConfiguration.class,
                GPU,
                "spec: {nodeName: node1, gpuAddress: '%s', enabled: true, profileSpec: [%s]}"
                        .formatted(GPU_ADDRESS, profiles));
        return this;
    }

    /** Runs nvidia-smi on the first GPU as someone other than the product. */
    void smi(String arguments) {
        Reply reply = new NvidiaSmi(host).run(List.of((arguments + " -i " + GPU_ADDRESS).split(" ")));
        assertThat(reply.exitCode()).as(reply.output()).isZero();
    }

    /** Runs sriov-manage on the first GPU as someone other than the product. */
    void switchVfsOnByHand() {
        new SriovManage(host, time -> {}).run(List.of("-e", GPU_ADDRESS));
    }

    void restartAgent() {
        kubelet.resources.clear();
        caches.refill();
        NodeCache cache = caches.ofAgent(
                passthrough.longhorn,
                () -> beforeListingPods.run(),
                () -> beforeWaitingForPods.run(),
                harvester.neighbours());
        xids = new XidLog(FATAL_XIDS, () -> {
            agent.noticeXids();
            timeline.wake(pass -> true);
        });
        agent = new Agent(
                new AgentSettings(
                        NODE,
                        ObjectName.parse("harvester-system/kubevirt"),
                        RESCAN,
                        Duration.ofMinutes(2),
                        FATAL_XIDS,
                        features),
                cache,
                new Machine(files, driver, driver, xids, kubelet, kubelet, labels, passthrough.host()),
                this,
                timeline::now);
        host.kernelLog().stream().skip(overwrittenRecords).forEach(xids::accept);
        timeline.wake(pass -> true);
    }

    /** Long enough for every back-off to have run out. */
    World settle() {
        return run(Duration.ofSeconds(45));
    }

    World run(Duration duration) {
        if (!timeline.run(duration, this::tasks, this::restartOwnerOf)) {
            throw new AssertionError("the passes never come to rest; last writes: "
                    + api.writes.subList(Math.max(0, api.writes.size() - 5), api.writes.size()));
        }
        return this;
    }

    /** Lets time go by in the middle of a pass. */
    void stall(Duration duration) {
        timeline.stall(duration);
    }

    void setGpuEnabled(boolean enabled) {
        api.edit(SRIOVGPUDevice.class, GPU, "spec: {enabled: " + enabled + "}");
    }

    World ask(String type, int... slots) {
        Arrays.stream(slots)
                .forEach(index -> api.edit(
                        VGPUDevice.class, slotAt(index), "spec: {enabled: true, vGPUTypeName: \"" + type + "\"}"));
        return this;
    }

    World disable(int... slots) {
        Arrays.stream(slots).forEach(index -> api.edit(VGPUDevice.class, slotAt(index), "spec: {enabled: false}"));
        return this;
    }

    /** A launcher pod that the scheduler has bound, and that the kubelet has yet to admit. */
    void bindPod(String vm, String type) {
        api.edit(Pod.class, "launcher-" + vm, """
                metadata: {namespace: default, ownerReferences: [{kind: VirtualMachineInstance, name: %s}]}
                spec: {containers: [{name: compute, resources: {limits: {%s: "1"}}}]}
                """.formatted(vm, Names.resource(type)));
    }

    /** Returns the id of the vGPU that the VM then has open. */
    String startVm(String vm, String type) {
        return startVm(vm, type, kubelet.free(type).orElseThrow());
    }

    String startVm(String vm, String type, String id) {
        try {
            kubelet.allocate(type, id);
            openVgpus.merge(
                    vm,
                    host.open(id, vm),
                    (one, other) -> () -> List.of(one, other).forEach(Runnable::run));
        } catch (AllocationException | Errno e) {
            throw new AssertionError(e);
        }
        bindPod(vm, type);
        kubelet.assignments.add(new Assignment("default", "launcher-" + vm, Names.resource(type), id));
        return id;
    }

    void shutDownGuest(String vm) {
        Optional.ofNullable(openVgpus.remove(vm)).ifPresent(Runnable::run);
    }

    void stopVm(String vm) {
        shutDownGuest(vm);
        kubelet.assignments.removeIf(held -> held.pod().equals("launcher-" + vm));
        api.remove(Pod.class, "launcher-" + vm);
    }

    /** Type by device id, from the simulator and not through the product. */
    Map<String, String> vgpus() {
        return host.vgpus();
    }

    /** Writes to sysfs as someone other than the product. */
    void writeSysfs(String path, String text) {
        try {
            new Sysfs(host).write(path, text);
        } catch (Errno e) {
            throw new UncheckedIOException(e);
        }
    }

    /** "Reason: message" of a GPU's or a slot's object. */
    String state(String name) {
        JsonNode object =
                name.endsWith("000") ? api.json(SRIOVGPUDevice.class, name) : api.json(VGPUDevice.class, name);
        return describe(object.at("/status/conditions/0"));
    }

    /** "Reason: message" of the first GPU's MigConfiguration. */
    String layoutState() {
        return describe(api.json(MigConfiguration.class, GPU).at("/status/conditions/0"));
    }

    /** "Reason: problem" of the first GPU in the VGPUNode. */
    String problem() {
        return report().at("/gpus/0/reason").asText() + ": "
                + report().at("/gpus/0/problem").asText();
    }

    static String describe(JsonNode condition) {
        return condition.path("reason").asText() + ": "
                + condition.path("message").asText();
    }

    JsonNode report() {
        return api.json(VGPUNode.class, NODE).path("status");
    }

    JsonNode permitList() {
        return api.json(KubeVirt.class, "kubevirt").at("/spec/configuration/permittedHostDevices");
    }

    List<String> permitted() {
        return permitList().findValuesAsText("mdevNameSelector");
    }

    @Override
    public void node() {
        timeline.wake("node"::equals);
    }

    @Override
    public void gpu(String objectName) {
        timeline.wake(objectName::equals);
    }

    @Override
    public void passthrough() {
        timeline.wake(Passthrough.PASS::equals);
    }

    private void boot(NvidiaHost booted) {
        host = booted;
        host.setDriver(DriverState.READY);
        restartAgent();
        host.onKernelLog(line -> xids.accept(line));
        host.onUevent(event -> passthrough());
    }

    private void restartOwnerOf(String pass) {
        if (pass.startsWith("node")) {
            restartAgent();
        } else {
            harvester.restartManager();
        }
    }

    private Map<String, Timeline.Task> tasks() {
        Map<String, Timeline.Task> tasks = new LinkedHashMap<>();
        Optional<Node> self = api.store(Node.class).get(NODE);
        if (agentUp && caches.isFilled()) {
            self.ifPresent(node -> tasks.put("node", () -> agent.reconcileNode(node)));
            self.filter(any -> features.passthrough())
                    .ifPresent(any -> tasks.put(Passthrough.PASS, agent::reconcilePassthrough));
            for (SRIOVGPUDevice gpu : caches.store(SRIOVGPUDevice.class).list()) {
                tasks.put(
                        gpu.getMetadata().getName(),
                        () -> agent.reconcileGpu(gpu.getMetadata().getName()));
            }
        }
        if (managerUp && harvester.caches.isFilled()) {
            harvester.managerPasses(self.orElse(null)).forEach((name, pass) -> tasks.put(name, pass::get));
        }
        return tasks;
    }
}
