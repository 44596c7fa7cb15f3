package io.harvesterhci.vgpu.lab.faults.live;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.lab.faults.Administrator;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.Json;
import io.harvesterhci.vgpu.lab.faults.Neighbour;
import io.harvesterhci.vgpu.lab.faults.Vandal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The faults of the lab's campaign. Each returns what ends it, or nothing if it found nothing to strike. */
final class LabFaults {
    static final String LIST_OVERWRITTEN = "permit list overwritten";

    static final String LIST_SYNCED = "permit list synced";

    /** Those that can take the manager away, or keep a report from it. */
    static final Set<String> AGAINST_THE_GUARDS = Set.of(
            "manager killed",
            "leader change",
            "agent killed",
            "reboot",
            "expired watches",
            "Node deleted",
            "CRD deleted",
            "object deleted");

    private static final String DRIVER = "nvidia-driver-runtime";
    private static final String AGENT = "harvester-vgpu-agent";
    private static final String STOCK = "pcidevices-controller";

    private static final Duration TO_STRIKE = Duration.ofSeconds(10);

    private final LabSite site;
    private final Dice dice;
    private final Map<String, Supplier<Optional<Runnable>>> kinds = new TreeMap<>();

    LabFaults(LabSite site, Dice dice, Administrator administrator, Neighbour neighbour, Vandal vandal) {
        this.site = site;
        this.dice = dice;
        kinds.put("agent killed", () -> kill(dice.any(site.pods(AGENT))));
        kinds.put("manager killed", () -> kill(site.leader()));
        kinds.put("leader change", () -> replace(site.leader()));
        kinds.put(
                "driver pod replaced", () -> replace(dice.any(site.pods(DRIVER)).filter(this::allowLoss)));
        // The guard may refuse it, which is as good a strike.
        kinds.put(
                "driver pod deleted",
                () -> dice.any(site.pods(DRIVER)).map(pod -> {
                    site.delete("SystemPod", Json.name(pod));
                    return () -> {};
                }));
        kinds.put("driver's Addon edited", this::rollDriver);
        kinds.put("Node deleted", () -> deleteNode(vandal));
        kinds.put("CRD deleted", () -> once(site.delete("CustomResourceDefinition", "vgpunodes.vgpu.harvesterhci.io")));
        kinds.put(LIST_SYNCED, () -> once(neighbour.syncTheList()));
        kinds.put("kubelet restart", () -> once(dice.pick(site.nodes).restartKubelet()));
        kinds.put("reboot", this::reboot);
        kinds.put("API server outage", () -> Optional.of(() -> restartApiServer(dice.upTo(Duration.ofSeconds(8)))));
        kinds.put("expired watches", this::expireWatches);
        kinds.put("sriov-manage hangs", () -> breakScript("script-hangs"));
        kinds.put("sriov-manage lies", () -> breakScript("script-lies"));
        kinds.put("sriov-manage dies halfway", () -> breakScript("script-dies"));
        kinds.put("sysfs write blocks", this::blockWrites);
        kinds.put("card off the bus", this::unplug);
        kinds.put("mdev deleted from outside", () -> once(removeAnMdev()));
        kinds.put(LIST_OVERWRITTEN, () -> once(neighbour.overwriteTheList()));
        kinds.put("object deleted", () -> once(vandal.deleteAnObject()));
        kinds.put("object malformed", vandal::malformAnObject);
        kinds.put("launcher force-deleted", this::forceDelete);
        kinds.put("VM races a release", () -> once(administrator.raceARelease()));
        if (site.list("Addon").stream().map(Json::name).anyMatch(STOCK::equals)) {
            kinds.put("stock's values reset", this::resetStock);
        }
    }

    void addAll(Map<String, Supplier<Optional<Runnable>>> more) {
        kinds.putAll(more);
    }

    List<String> names() {
        return List.copyOf(kinds.keySet());
    }

    Optional<Runnable> start(String name) {
        return requireNonNull(kinds.get(name)).get();
    }

    static Optional<Runnable> once(boolean struck) {
        return struck ? Optional.of(() -> {}) : Optional.empty();
    }

    /** The pod goes too, or the kubelet would wait ever longer before it starts the container again. */
    private Optional<Runnable> kill(Optional<JsonNode> pod) {
        return replace(pod.filter(found -> site.nodeOf(found).signal(found, "KILL")));
    }

    private Optional<Runnable> replace(Optional<JsonNode> pod) {
        return once(
                pod.filter(found -> site.delete("SystemPod", Json.name(found))).isPresent());
    }

    private boolean allowLoss(JsonNode pod) {
        return site.patch(
                "SystemPod",
                Json.name(pod),
                Json.parse("{metadata: {annotations: {'" + Json.OURS + "allow-vgpu-loss': 'true'}}}"));
    }

    private Optional<Runnable> rollDriver() {
        String values = "driverLocation: v" + dice.below(1_000_000);
        return once(
                site.patch("Addon", "nvidia-driver-toolkit", Json.parse("{spec: {valuesContent: '" + values + "'}}")));
    }

    /** A kubelet registers only when it starts. */
    private Optional<Runnable> deleteNode(Vandal vandal) {
        LabNode node = dice.pick(site.nodes);
        if (!vandal.deleteNode(node.name())) {
            return Optional.empty();
        }
        Waits.until("the kubelet to restart", node::restartKubelet);
        Waits.until("the Node", () -> site.list("Node").stream().map(Json::name).anyMatch(node.name()::equals));
        return once(true);
    }

    private Optional<Runnable> reboot() {
        dice.pick(site.nodes).reboot();
        return once(true);
    }

    /** It hangs and then dies. That is left to the fault's end, since nobody can edit anything meanwhile. */
    private void restartApiServer(Duration hang) {
        long pid = Long.parseLong(LabNode.read(site.state.resolve("api-pid")));
        try {
            new ProcessBuilder("kill", "-STOP", String.valueOf(pid))
                    .start()
                    .onExit()
                    .join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        site.pause(hang);
        ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
        Waits.until("the API server", site.api::isReady);
    }

    /** An agent sleeps through the round's edits and a restart of the API server, which then no longer has them. */
    private Optional<Runnable> expireWatches() {
        return dice.any(site.pods(AGENT))
                .filter(pod -> site.nodeOf(pod).signal(pod, "STOP"))
                .map(pod -> () -> {
                    restartApiServer(Duration.ZERO);
                    site.nodeOf(pod).signal(pod, "CONT");
                });
    }

    /** A card that is plugged in anew has no VFs, so the agent runs the script. */
    private Optional<Runnable> breakScript(String fault) {
        return aCard(card -> card.vfs() > 0)
                .flatMap(card -> provoke(
                        card.getKey(), fault, "struck ", "unplug " + card.getValue(), "plug " + card.getValue()));
    }

    /** The agent's write is the one that makes a lost vGPU again. */
    private Optional<Runnable> blockWrites() {
        return aVgpu(vgpu -> !vgpu.isOpen())
                .flatMap(vgpu -> provoke(
                        vgpu.getKey(),
                        "writes-block",
                        "blocked ",
                        "remove " + vgpu.getValue().id()));
    }

    /** A fault of the simulator counts only once the journal shows that something has run into it. */
    private Optional<Runnable> provoke(LabNode node, String fault, String sign, String... commands) {
        Tail journal = new Tail(site.journalOf(node));
        journal.take();
        Runnable end = switchOn(node, "fault " + fault);
        Arrays.stream(commands).forEach(command -> tell(node, command));
        if (Waits.within(TO_STRIKE, () -> journal.take().stream().anyMatch(line -> line.startsWith(sign)))) {
            return Optional.of(end);
        }
        end.run();
        return Optional.empty();
    }

    private Optional<Runnable> unplug() {
        return aCard(card -> true).map(card -> {
            card.getKey().sim("unplug " + card.getValue());
            return () -> tell(card.getKey(), "plug " + card.getValue());
        });
    }

    private boolean removeAnMdev() {
        return aVgpu(Host.Vgpu::isMdev)
                .filter(vgpu -> tell(vgpu.getKey(), "remove " + vgpu.getValue().id()))
                .isPresent();
    }

    private Optional<Runnable> forceDelete() {
        List<String> running = site.hosts().stream().flatMap(Host::vms).toList();
        return dice.any(site.list("Pod").stream()
                        .filter(pod -> pod.path("spec").has("nodeName") && running.contains(vmOf(pod)))
                        .toList())
                .map(pod -> {
                    Runnable end = switchOn(site.nodeOf(pod), "linger default_" + vmOf(pod));
                    site.delete("Pod", Json.name(pod) + "?gracePeriodSeconds=0");
                    return end;
                });
    }

    private static String vmOf(JsonNode pod) {
        return pod.at("/metadata/ownerReferences/0/name").asText();
    }

    /** Values with an affinity of their own, and then none, as after an upgrade of Harvester. */
    private Optional<Runnable> resetStock() {
        String own = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms:"
                + " [{matchExpressions: [{key: kubernetes.io/os, operator: Exists}]}]}}}";
        return once(setStockValues(own)).map(over -> () -> Waits.until("stock's Addon", () -> setStockValues("")));
    }

    private boolean setStockValues(String yaml) {
        return site.patch("Addon", STOCK, Json.parse("{spec: {valuesContent: '" + yaml + "'}}"));
    }

    static Runnable switchOn(LabNode node, String setting) {
        node.sim(setting + " on");
        return () -> node.sim(setting + " off");
    }

    /** For a command that another fault may have overtaken. */
    static boolean tell(LabNode node, String command) {
        return Waits.tolerating(() -> node.sim(command).isEmpty());
    }

    private Optional<Map.Entry<LabNode, String>> aCard(Predicate<Host.Card> wanted) {
        return dice.any(site.nodes.stream()
                .flatMap(node ->
                        node.host().cards().stream().filter(wanted).map(card -> Map.entry(node, card.address())))
                .toList());
    }

    private Optional<Map.Entry<LabNode, Host.Vgpu>> aVgpu(Predicate<Host.Vgpu> wanted) {
        return dice.any(site.nodes.stream()
                .flatMap(node -> node.host().vgpus().filter(wanted).map(vgpu -> Map.entry(node, vgpu)))
                .toList());
    }
}
