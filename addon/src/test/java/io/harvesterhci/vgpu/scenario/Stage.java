package io.harvesterhci.vgpu.scenario;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.deviceplugin.Device;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.lab.faults.Broken;
import io.harvesterhci.vgpu.lab.faults.Checker;
import io.harvesterhci.vgpu.lab.faults.Devices;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.Json;
import io.harvesterhci.vgpu.lab.faults.Ledger;
import io.harvesterhci.vgpu.lab.faults.Neighbour;
import io.harvesterhci.vgpu.lab.faults.Site;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.harvesterhci.vgpu.manager.driver.DriverAdmission;
import io.harvesterhci.vgpu.manager.driver.DriverObjects;
import io.kubevirt.v1.KubeVirt;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A {@link World} as the checker's {@link Site}, with VMs, the kubelet's status and virt-handler's sweep. */
final class Stage implements Site {
    private static final Map<String, Class<?>> KINDS = Stream.<Class<?>>of(
                    SRIOVGPUDevice.class,
                    VGPUDevice.class,
                    MigConfiguration.class,
                    VGPUNode.class,
                    VGPUPool.class,
                    VGPUCapacity.class,
                    PCIDevice.class,
                    PCIDeviceClaim.class,
                    USBDevice.class,
                    USBDeviceClaim.class,
                    SRIOVNetworkDevice.class,
                    KubeVirt.class,
                    Node.class)
            .collect(toMap(HasMetadata::getKind, kind -> kind));

    final World world;
    final Crowd crowd;
    final Ledger ledger = new Ledger();
    final Neighbour neighbour;
    final Checker checker;

    /** All that has happened, for whoever has to explain a failure. */
    final List<String> story = new ArrayList<>();

    /** Runs before and after each effect of the product's: a write to the API server or to sysfs, or a command. */
    Runnable atEachStep = () -> {};

    Duration statusPeriod = Duration.ofSeconds(1);

    /** Whether edits for passthrough go through admission while that is up. The agent must be safe without it. */
    boolean judgesPassthrough;

    private final FakeApiServer api;
    private final Instant start;
    private Instant nextStatus = Instant.MIN;

    /** The types whose entries someone else has taken from the permit list. */
    private final Set<String> overwritten = new HashSet<>();

    private boolean sweeping;

    private final KubeletStatus kubeletStatus = new KubeletStatus();

    Stage(Dice dice, String... models) {
        world = new World(models);
        api = world.api;
        start = now();
        crowd = new Crowd(world, dice);
        neighbour = new Neighbour(this, dice, ledger);
        checker = new Checker(this, ledger, neighbour);
        registerNode();
        api.beforeWrite = write -> atEachStep.run();
        api.afterWrite = () -> atEachStep.run();
        world.files.beforeWrite = () -> atEachStep.run();
        world.files.afterWrite = () -> atEachStep.run();
        world.driver.afterCommand = () -> atEachStep.run();
        world.afterHardwareChange = this::judge;
    }

    void registerNode() {
        world.registerNode();
        api.edit(
                Node.class,
                World.NODE,
                Json.parse("{metadata: {labels: {'kubernetes.io/hostname': 'node1'}},"
                        + " status: {allocatable: {pods: '110'}}}"));
    }

    void reboot() {
        crowd.endAll();
        world.reboot().journal.add("boot");
    }

    void overwriteTheList() {
        overwritten.addAll(world.permitted());
        neighbour.overwriteTheList();
    }

    /** A guard that is up, and has been told of a vGPU, has no excuse for letting its entry go. */
    void syncTheList() {
        List<String> before = world.permitted();
        neighbour.syncTheList();
        List<String> guarded = guardsAreCurrent() ? reportedTypes() : List.of();
        before.stream().filter(type -> !guarded.contains(type)).forEach(overwritten::add);
    }

    /** Says whether the guard lets the driver pod go, which it must not under a holder that it has been told of. */
    boolean mayDeleteDriverPod() {
        FakeApiServer namespace = new FakeApiServer(kind -> {});
        namespace.edit(
                Pod.class,
                "driver",
                "{spec: {nodeName: node1}, status: {phase: Running, containerStatuses: [{state: {running: {}}}]}}");
        DriverObjects driver =
                new DriverObjects(namespace.store(Pod.class), Store.of(List.of()), Store.of(List.of()), "driver");
        DriverAdmission guard = new DriverAdmission(world.harvester.cluster, driver, path -> Patches.empty());
        if (guardsAreUp()
                && Review.of(guard::validate, "kind: {kind: Pod}", namespace.json(Pod.class, "driver"), null)
                        .verdict()
                        .startsWith("refused")) {
            tell("refused");
            return false;
        }
        List<String> holders = world.report().path("gpus").findValuesAsText("virtualMachine");
        if (guardsAreCurrent()
                && world.harvester.cluster.isCurrent(World.NODE)
                && !list("Node").isEmpty()
                && crowd.running().stream().anyMatch(holders::contains)) {
            throw new Broken(1, "the driver pod may be deleted under " + crowd.running());
        }
        return true;
    }

    private boolean guardsAreUp() {
        return world.managerUp && world.harvester.caches.isFilled();
    }

    private boolean guardsAreCurrent() {
        return guardsAreUp() && !world.harvester.caches.isAnyFrozen();
    }

    private List<String> reportedTypes() {
        return world.report().findValues("vgpu").stream()
                .map(vgpu -> vgpu.path("type").asText())
                .toList();
    }

    /** One step of everything but the product. */
    void advance() {
        sweep();
        collectClaims();
        crowd.advance();
        if (!now().isBefore(nextStatus) && !world.kubelet.down && !list("Node").isEmpty()) {
            nextStatus = now().plus(statusPeriod);
            kubeletStatus.report(world);
        }
    }

    @Override
    public void pause(Duration time) {
        Instant end = now().plus(time);
        while (now().isBefore(end)) {
            Duration step = Duration.ofMillis(crowd.isBusy() ? 300 : 1_000);
            world.run(Collections.min(List.of(step, Duration.between(now(), end))));
            advance();
        }
    }

    @Override
    public List<JsonNode> list(String kind) {
        return api.list(kind);
    }

    @Override
    public boolean create(String kind, String name, JsonNode body) {
        tell(kind + " " + name + " " + body);
        if (isRefused(kind, name, body.toString())) {
            return false;
        }
        api.edit(KINDS.get(kind), name, body);
        return true;
    }

    @Override
    public boolean patch(String kind, String name, JsonNode mergePatch) {
        JsonNode stored = api.json(KINDS.get(kind), name);
        return stored.isObject()
                && create(kind, name, kind.equals("KubeVirt") ? admitted(stored, mergePatch) : mergePatch);
    }

    /** The patch as the guard amends it. Its override lasts for one write. */
    private JsonNode admitted(JsonNode kubeVirt, JsonNode mergePatch) {
        ObjectNode patch = mergePatch.deepCopy();
        if (guardsAreUp()) {
            JsonNode amended = Review.ofPatch(world.harvester.admission()::mutate, kubeVirt, patch.toString())
                    .stored();
            patch.set("spec", amended.path("spec"));
        }
        Patches.annotations(patch).remove(Keys.ALLOW_LOSS_ANNOTATION);
        return patch;
    }

    @Override
    public boolean patchStatus(String kind, String name, JsonNode status) {
        return patch(kind, name, Patches.empty().set("status", status));
    }

    @Override
    public boolean delete(String kind, String name) {
        boolean exists = api.json(KINDS.get(kind), name).isObject();
        tell("delete " + kind + " " + name);
        if (!exists || isRefused(kind, name, null)) {
            return false;
        }
        api.requestDeletion(KINDS.get(kind), name);
        return true;
    }

    /** Takes a merge patch, or null for a deletion. */
    private boolean isRefused(String kind, String name, String patch) {
        boolean refused = judgesPassthrough
                && kind.matches("(PCI|USB|SRIOVNetwork)Device.*")
                && guardsAreUp()
                && world.harvester.judge(KINDS.get(kind), name, patch).startsWith("refused");
        if (refused) {
            tell("refused");
        }
        return refused;
    }

    @Override
    public boolean startVm(String name, String resource, boolean shares) {
        tell("start " + name + " with " + resource + (shares ? ", sharing" : ""));
        crowd.start(name, resource, shares);
        return true;
    }

    @Override
    public boolean startVmOn(String name, String device, String resource) {
        return startVm(name, resource, false);
    }

    @Override
    public void stopVm(String name) {
        tell("stop " + name);
        crowd.stop(name);
    }

    @Override
    public List<Host> hosts() {
        Map<String, Set<String>> advertised = new TreeMap<>();
        world.kubelet.resources.forEach((name, resource) -> advertised.put(
                name,
                resource.devices().stream()
                        .filter(Device::healthy)
                        .map(Device::id)
                        .collect(toCollection(TreeSet::new))));
        List<String> devices = world.features.passthrough() ? new HostDevices(world.host).inventory() : List.of();
        return List.of(Host.of(World.NODE, world.host.inventory(), Devices.of(devices), advertised));
    }

    @Override
    public List<String> takeJournal(String node) {
        return take(world.journal);
    }

    @Override
    public List<String> takeWrites() {
        return take(api.writes);
    }

    @Override
    public boolean wasStuck(String pod) {
        return crowd.stuckPods.contains(pod);
    }

    @Override
    public Instant now() {
        return world.harvester.clock.instant();
    }

    @Override
    public void tell(String line) {
        take(api.events).forEach(event -> story.add("         " + event));
        story.add("%8.1f %s".formatted(Duration.between(start, now()).toMillis() / 1000.0, line));
    }

    /** An mdev that is made before the agent can have seen its entry is one that virt-handler may take from a VM. */
    private void judge(String line) {
        tell(line);
        String[] words = line.split(" ", 4);
        if (words[0].equals("create")
                && !words[1].equals(words[2])
                && !world.caches.isFrozen(KubeVirt.class)
                && !overwritten.contains(words[3])
                && !world.permitted().contains(words[3])) {
            throw new Broken(1, words[2] + " was made while " + words[3] + " was not permitted");
        }
        checker.readJournal(World.NODE, any -> sweeping);
    }

    private void sweep() {
        List<String> permitted = world.permitted();
        world.vgpus().forEach((id, type) -> {
            if (Names.isUuid(id) && !permitted.contains(type)) {
                tell("sweep " + id);
                sweeping = overwritten.contains(type);
                try {
                    world.writeSysfs("bus/mdev/devices/" + id + "/remove", "1");
                } catch (UncheckedIOException e) {
                    tell("the sweep failed");
                }
                sweeping = false;
            }
        });
        overwritten.removeAll(permitted);
    }

    /** The garbage collector deletes a claim whose device has gone. */
    private void collectClaims() {
        for (String kind : List.of("PCIDevice", "USBDevice")) {
            for (JsonNode claim : list(kind + "Claim")) {
                JsonNode owner = claim.at("/metadata/ownerReferences/0/uid");
                if (owner.isTextual()
                        && !owner.equals(
                                api.json(KINDS.get(kind), Json.name(claim)).at("/metadata/uid"))) {
                    api.requestDeletion(KINDS.get(kind + "Claim"), Json.name(claim));
                }
            }
        }
    }

    private static List<String> take(List<String> lines) {
        List<String> taken = List.copyOf(lines);
        lines.clear();
        return taken;
    }
}
