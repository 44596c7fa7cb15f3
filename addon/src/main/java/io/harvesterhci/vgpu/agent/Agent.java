package io.harvesterhci.vgpu.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.host.DriverCommands;
import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.LastLook;
import io.harvesterhci.vgpu.host.OthersScripts;
import io.harvesterhci.vgpu.host.RdmaHost;
import io.harvesterhci.vgpu.host.VfioUsers;
import io.harvesterhci.vgpu.kube.Events;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Reports;
import io.harvesterhci.vgpu.kube.StatusPublisher;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Xids;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The agent's logic. Each method makes one pass and returns how long the next may wait. Passes of different GPUs and
 * of the node may run at the same time; two of the same must not.
 */
public final class Agent {
    private final AgentSettings settings;
    private final Cluster cluster;
    private final Machine machine;
    private final WakeUps wakeUps;
    private final InstantSource clock;
    private final Events events;
    private final DeviceObjects objects;
    private final Offers offers;
    private final DriverCommands commands;
    private final Lookout lookout;
    private final NodeReconciler nodeReconciler;
    private final GpuHost host;
    private final Figures figures;
    private final LossLog losses;
    private final CardRegistry cards;

    private volatile boolean halted;

    /** The boot that the Node named when a fatal XID was taken over from the last report. */
    private volatile Optional<String> inheritedIn = Optional.empty();

    private Role role = Role.OWNER;

    public Agent(AgentSettings settings, Cluster cluster, Machine machine, WakeUps wakeUps, InstantSource clock) {
        this.settings = settings;
        this.cluster = cluster;
        this.machine = machine;
        this.wakeUps = wakeUps;
        this.clock = clock;
        events = new Events(cluster.writer(), clock, "harvester-vgpu-agent");
        figures = new Figures(clock);
        host = new GpuHost(machine.files());
        objects = new DeviceObjects(settings.nodeName(), cluster, events);
        AgentSettings.Features features = settings.features();
        Topology topology =
                new Topology(Optional.of(new RdmaHost(machine.files())).filter(any -> features.topology()));
        losses = new LossLog(settings.nodeName(), cluster, clock, wakeUps::node);
        NodeFacts facts = new NodeFacts(features, host, topology, machine.labels(), losses, events);
        Lingerers lingerers = new Lingerers(new VfioUsers(machine.files()), clock);
        offers = new Offers(
                new Allocations(host, lingerers),
                machine.xids(),
                machine.advertiser(),
                clock,
                gpu -> wakeUps.gpuShortly(objects.nameOf(gpu)),
                cluster.neighbours(),
                Optional.of(new Advisor(cluster, topology::isNearNic)).filter(any -> features.topology()));
        commands = new DriverCommands(
                new OthersScripts(machine.driver(), machine.files(), settings.commandTimeout(), clock),
                settings.commandTimeout());
        lookout = new Lookout(
                new UsageReader(machine.podResources(), cluster),
                lingerers,
                new PermitWatch(cluster.kubeVirt(), settings.kubeVirt()),
                offers,
                machine.advertiser(),
                new ResourceNames(cluster),
                features.reclaim());
        cards = new CardRegistry(offers, lingerers, this::forget);
        nodeReconciler = new NodeReconciler(
                host,
                new LastLook<>(machine.files(), clock),
                objects,
                new NodeReport(cluster, newPublisher(), events, commands, facts),
                cards);
    }

    /** Finds the node's GPUs, gives each its object, and reports them in the VGPUNode. */
    public Duration reconcileNode(Node node) {
        Pass pass = new Pass(clock, settings.rescanInterval());
        followRole();
        followBoot(node);
        nodeReconciler.reconcile(pass, node);
        return pass.untilNext();
    }

    /** Brings one card and all of its slots to what their objects ask for. */
    public Duration reconcileGpu(String objectName) throws InterruptedException {
        Pass pass = new Pass(clock, settings.rescanInterval());
        Optional<PciAddress> address = Names.addressOf(settings.nodeName(), objectName);
        if (address.isPresent()) {
            cards.reconcilerOf(address.get(), this::newCard).reconcile(pass);
        }
        return pass.untilNext();
    }

    /** Marks the vGPUs of a card with a new fatal XID unhealthy, ahead of that card's pass. Any thread may call it. */
    public void noticeXids() {
        offers.publish();
    }

    /** The cards as they were last seen. Any thread may ask. */
    public Map<PciAddress, VGPUNode.GpuEntry> cards() {
        return Map.copyOf(cards.entries());
    }

    public Figures figures() {
        return figures;
    }

    /** Starts no further change to the hardware. */
    public void halt() {
        halted = true;
    }

    /** Empty once the kubelet has been told of every vGPU here. A broken card is reported, and is no reason. */
    public List<String> whyNotReady() {
        List<String> reasons = new ArrayList<>();
        nodeReconciler.problem().ifPresent(reasons::add);
        objects.gpus().keySet().stream()
                .filter(address -> !cards.entries().containsKey(address))
                .forEach(address -> reasons.add("GPU " + address + " has not been looked at yet"));
        cards.entries().values().stream()
                .filter(gpu -> gpu.vgpus().anyMatch(VGPUNode.VgpuEntry::reclaimed))
                .forEach(gpu -> Optional.ofNullable(gpu.sharing())
                        .filter(sharing -> sharing.reason().equals(Reason.LOOKUP_FAILED.code()))
                        .ifPresent(sharing -> reasons.add("GPU " + gpu.address() + ": " + sharing.message())));
        machine.advertiser()
                .failures()
                .forEach((resource, cause) -> reasons.add(resource + " is not registered with the kubelet: " + cause));
        return reasons;
    }

    /** The node's labels and taints can change the role, and no card watches those. */
    private void followRole() {
        Role now = cluster.neighbours().role();
        if (now != role) {
            role = now;
            offers.publish();
            objects.gpus().keySet().forEach(address -> wakeUps.gpu(objects.nameOf(address)));
        }
    }

    private CardReconciler newCard(PciAddress address) {
        inheritFatalXid(address);
        CardStatus status = new CardStatus(newPublisher(), events, () -> storedEntryOf(address), entry -> {
            if (cards.note(address, entry)) {
                wakeUps.node();
            }
        });
        ObjectUpkeep upkeep = new ObjectUpkeep(cluster.writer(), events, cluster.neighbours());
        return new CardReconciler(
                address,
                hardwareOf(address),
                objects,
                upkeep,
                lookout,
                offers,
                status,
                view -> {
                    figures.saw(view);
                    losses.saw(view);
                },
                figures);
    }

    private void forget(PciAddress card) {
        figures.forget(card);
        losses.forget(card);
        objects.forget(card);
    }

    /** A kubelet can start our pod before it has told the API server of the new boot. */
    private void followBoot(Node node) {
        Optional<String> boot = Reports.bootOf(node);
        if (inheritedIn.isPresent() && boot.isPresent() && !boot.equals(inheritedIn)) {
            inheritedIn = Optional.empty();
            machine.xids().forgetInherited();
            objects.gpus().keySet().forEach(address -> wakeUps.gpu(objects.nameOf(address)));
        }
    }

    private void inheritFatalXid(PciAddress address) {
        Optional<String> boot =
                cluster.neighbours().node().get(settings.nodeName()).flatMap(Reports::bootOf);
        Optional<String> reported = cluster.reports()
                .get(settings.nodeName())
                .map(VGPUNode::getStatus)
                .map(VGPUNode.Status::bootId);
        if (boot.isEmpty() || !boot.equals(reported)) {
            return;
        }
        for (VGPUNode.XidEntry xid :
                storedEntryOf(address).map(VGPUNode.GpuEntry::xids).orElse(List.of())) {
            if (xid.stamp() != null && xid.text() != null) {
                machine.xids().inherit(address, new Xids.Fatal(xid.code(), xid.stamp(), xid.text()));
                inheritedIn = boot;
            }
        }
    }

    private Optional<VGPUNode.GpuEntry> storedEntryOf(PciAddress address) {
        return cluster.reports().get(settings.nodeName()).flatMap(report -> report.reportedGpu(address.toString()));
    }

    private Hardware hardwareOf(PciAddress address) {
        DriverWatch driver = new DriverWatch(commands, clock, figures);
        CardObserver observer = new CardObserver(
                address, new LastLook<>(machine.files(), clock), machine.xids(), driver, machine.driverHealth());
        return new Hardware(
                driver,
                observer,
                new CardActuator(
                        host,
                        commands,
                        driver,
                        observer,
                        () -> halted || !cluster.neighbours().isOwner()),
                new SlotActuator(host, offers),
                () -> halted,
                cluster.neighbours()::isOwner);
    }

    private StatusPublisher newPublisher() {
        return new StatusPublisher(cluster.writer(), events);
    }
}
