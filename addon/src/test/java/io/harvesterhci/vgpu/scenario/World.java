package io.harvesterhci.vgpu.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.agent.Agent;
import io.harvesterhci.vgpu.agent.AgentSettings;
import io.harvesterhci.vgpu.agent.Cluster;
import io.harvesterhci.vgpu.agent.Machine;
import io.harvesterhci.vgpu.agent.WakeUps;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import io.harvesterhci.vgpu.deviceplugin.Assignment;
import io.harvesterhci.vgpu.host.CommandResult;
import io.harvesterhci.vgpu.host.DriverShell;
import io.harvesterhci.vgpu.host.HostException;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.lab.simulator.Errno;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import io.harvesterhci.vgpu.lab.simulator.Reply;
import io.harvesterhci.vgpu.lab.simulator.SriovManage;
import io.harvesterhci.vgpu.lab.simulator.Sysfs;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.Manager;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Reason;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The real agent and manager on the simulator, on one thread and a virtual clock. A pass runs when an object changes,
 * when it is asked for, or when the wait that it returned is over.
 */
final class World implements WakeUps {
    static final String NODE = "node1";
    static final String CARD = "0000:08:00.0";
    static final String GPU = "node1-000008000";
    static final String Q4 = "NVIDIA A2-4Q";
    static final String Q8 = "NVIDIA A2-8Q";
    static final Duration RESCAN = Duration.ofSeconds(10);

    /** Thrown from a hook to end the process that runs into it. */
    static final class Killed extends Error {}

    private interface Task {
        Duration run() throws InterruptedException;
    }

    private final Map<String, Instant> due = new HashMap<>();
    private final Map<String, Runnable> openVgpus = new HashMap<>();
    private final List<String> models;
    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    final FakeApiServer api = new FakeApiServer(due::clear);
    final FakeKubelet kubelet = new FakeKubelet();
    final List<String> journal = new ArrayList<>();
    final List<String> commands = new ArrayList<>();
    final SimulatedFiles files = new SimulatedFiles(() -> this.host);
    Consumer<String> afterHardwareChange = line -> {};
    Runnable beforeCommand = () -> {};
    NvidiaHost host;
    Agent agent;
    boolean managerUp = true;

    World(String... models) {
        this.models = List.of(models);
        api.edit(Node.class, NODE, "{}");
        api.edit(KubeVirt.class, "kubevirt", "metadata: {namespace: harvester-system}");
        boot();
    }

    /** A world whose first card is on. */
    static World withGpuEnabled(String... models) {
        World world = new World(models).settle();
        world.setGpuEnabled(true);
        return world.settle();
    }

    static String slot(int index) {
        return "node1-000008%02x%d".formatted((index + 4) / 8, (index + 4) % 8);
    }

    void reboot() {
        List.copyOf(openVgpus.keySet()).forEach(this::stopVm);
        boot();
    }

    void restartAgent() {
        kubelet.resources.clear();
        Predicate<HasMetadata> own =
                object -> NODE.equals(object.getMetadata().getLabels().get(Keys.NODE_LABEL));
        Cluster cluster = new Cluster(
                api.store(SRIOVGPUDevice.class, own::test),
                api.store(VGPUDevice.class, own::test),
                api.store(VGPUNode.class),
                api.store(KubeVirt.class),
                api.store(Pod.class),
                api.store(Pod.class)::list,
                api);
        agent = new Agent(
                new AgentSettings(NODE, ObjectName.parse("harvester-system/kubevirt"), RESCAN, Duration.ofMinutes(2)),
                cluster,
                new Machine(files, this::locateDriver, kubelet, kubelet),
                this,
                () -> now);
        due.clear();
    }

    /** Long enough for every back-off to have run out. */
    World settle() {
        return run(Duration.ofSeconds(45));
    }

    World run(Duration duration) {
        Instant end = now.plus(duration);
        for (int passes = 0; passes < 5_000; passes++) {
            Map.Entry<String, Task> next = Collections.min(
                    tasks().entrySet(), Comparator.comparing(task -> due.getOrDefault(task.getKey(), Instant.MIN)));
            Instant at = Collections.max(List.of(now, due.getOrDefault(next.getKey(), now)));
            if (at.isAfter(end)) {
                now = Collections.max(List.of(now, end));
                return this;
            }
            now = at;
            runPass(next.getKey(), next.getValue());
        }
        throw new AssertionError("the passes never come to rest; last writes: "
                + api.writes.subList(Math.max(0, api.writes.size() - 5), api.writes.size()));
    }

    /** Lets time go by in the middle of a pass. */
    void stall(Duration duration) {
        now = now.plus(duration);
    }

    void setGpuEnabled(boolean enabled) {
        api.edit(SRIOVGPUDevice.class, GPU, "spec: {enabled: " + enabled + "}");
    }

    World ask(String type, int... slots) {
        Arrays.stream(slots)
                .forEach(index -> api.edit(
                        VGPUDevice.class, slot(index), "spec: {enabled: true, vGPUTypeName: \"" + type + "\"}"));
        return this;
    }

    World disable(int... slots) {
        Arrays.stream(slots).forEach(index -> api.edit(VGPUDevice.class, slot(index), "spec: {enabled: false}"));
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
        String id = kubelet.free(type).orElseThrow();
        try {
            kubelet.allocate(type, id);
            openVgpus.put(vm, host.open(id, vm));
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
    Map<String, String> mdevs() {
        try {
            Map<String, String> types = new TreeMap<>();
            SimulatedFiles sysfs = new SimulatedFiles(() -> host);
            for (String id : sysfs.list("sys/bus/mdev/devices")) {
                types.put(
                        id,
                        sysfs.read("sys/bus/mdev/devices/" + id + "/mdev_type/name")
                                .orElseThrow());
            }
            return types;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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

    List<String> violations() {
        return journal.stream()
                .filter(line -> line.startsWith(NvidiaHost.VIOLATION))
                .toList();
    }

    @Override
    public void node() {
        due.remove("node");
    }

    @Override
    public void gpu(String objectName) {
        due.remove(objectName);
    }

    private void boot() {
        host = new NvidiaHost(models, line -> {
            journal.add(line);
            afterHardwareChange.accept(line);
        });
        host.setDriver(DriverState.READY);
        restartAgent();
    }

    private void runPass(String name, Task task) {
        due.put(name, Instant.MAX);
        try {
            Duration wait = task.run();
            due.replace(name, now.plus(wait));
        } catch (Killed e) {
            restartAgent();
        } catch (InterruptedException halted) {
            due.put(name, Instant.MAX);
        }
    }

    private Map<String, Task> tasks() {
        Map<String, Task> tasks = new LinkedHashMap<>();
        Node node = api.store(Node.class).get(NODE).orElseThrow();
        tasks.put("node", () -> agent.reconcileNode(node));
        for (SRIOVGPUDevice gpu : api.store(SRIOVGPUDevice.class).list()) {
            tasks.put(
                    gpu.getMetadata().getName(),
                    () -> agent.reconcileGpu(gpu.getMetadata().getName()));
        }
        if (managerUp) {
            Manager manager = new Manager(
                    new Fleet(
                            api.store(VGPUNode.class),
                            api.store(SRIOVGPUDevice.class),
                            api.store(VGPUDevice.class),
                            api.store(VirtualMachine.class),
                            api.store(VirtualMachineInstance.class)),
                    api,
                    () -> now);
            tasks.put("label", () -> manager.reconcileNode(node));
            api.store(KubeVirt.class)
                    .list()
                    .forEach(kubeVirt -> tasks.put("permits", () -> manager.reconcilePermits(kubeVirt)));
        }
        return tasks;
    }

    private Optional<DriverShell> locateDriver() throws HostException {
        beforeCommand.run();
        if (host.driver() == DriverState.STARTING) {
            throw new HostException(Reason.DRIVER_NOT_READY, "The driver is starting.");
        }
        return host.driver() == DriverState.STOPPED
                ? Optional.empty()
                : Optional.of((command, limit) -> {
                    List<String> arguments = command.subList(command.size() - 2, command.size());
                    commands.add(String.join(" ", arguments));
                    Reply reply = new SriovManage(host, this::stall).run(arguments);
                    return new CommandResult(reply.exitCode(), reply.output());
                });
    }
}
