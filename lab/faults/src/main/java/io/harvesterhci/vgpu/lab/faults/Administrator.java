package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Edits specs and pools, starts and stops VMs, and remembers what was asked for. */
public final class Administrator {
    /** The names of the VMs that may be evicted start so. */
    static final String RECLAIMED_VM = "spot-";

    private static final int SLOTS_IN_USE = 4;
    private static final int MOST_VMS = 6;
    private static final List<String> LAYOUTS = List.of(
            "{name: 'MIG 3g.20gb', id: 9, requested: 2}",
            "{name: 'MIG 3g.20gb', id: 9, requested: 1}, {name: 'MIG 1g.5gb', id: 19, requested: 2}",
            "{name: 'MIG 1g.5gb', id: 19, requested: 3}");

    private record Idle(Seat seat, String type, String resource) {}

    private final Site site;
    private final Dice dice;
    private final List<Seat> seats;
    private final Ledger ledger;
    private final PoolWriter pools;
    private final List<String> vms = new ArrayList<>();
    private int vmsMade;

    public Administrator(Site site, Dice dice, List<Seat> seats, Ledger ledger) {
        this.site = site;
        this.dice = dice;
        this.seats = seats;
        this.ledger = ledger;
        pools = new PoolWriter(site, dice);
    }

    public void enableAll() {
        for (Seat seat : seats) {
            if (seat.pooled()) {
                pools.rewrite(seat);
            } else {
                setEnabled(seat, true);
            }
        }
    }

    /** Does one thing. */
    public void act() {
        Seat seat = dice.pick(seats);
        int choice = dice.below(10);
        if (choice < 4 && vms.size() < MOST_VMS) {
            startVm(seat);
        } else if (choice < 5) {
            dice.any(vms).ifPresent(this::stopVm);
        } else if (!seat.pooled()) {
            edit(seat);
        } else if (dice.oneIn(10)) {
            site.delete("VGPUPool", seat.gpu());
        } else if (dice.oneIn(2)) {
            pools.rewrite(seat);
        }
    }

    /** Makes sure that a card has a vGPU to do harm to, unless it has no room. */
    public void askForOne(Seat seat) {
        if (!seat.pooled()) {
            dice.any(slotsOf(seat)).ifPresent(slot -> ask(seat, slot, typeFor(seat)));
        }
    }

    /** Starts a VM, and takes away the idle vGPUs that it could get, a moment before or after. False if it cannot. */
    public boolean raceARelease() {
        List<Host> hosts = site.hosts();
        List<Idle> idle = seats.stream()
                .flatMap(seat -> hosts.stream()
                        .filter(host -> host.node().equals(seat.node()))
                        .flatMap(host -> host.cards().get(seat.index()).vgpus().stream()
                                .filter(vgpu -> !vgpu.isOpen())
                                .flatMap(vgpu -> host.namesOf(vgpu.id()).stream()
                                        .map(resource -> new Idle(seat, vgpu.type(), resource)))))
                .toList();
        return dice.any(idle).map(this::race).orElse(false);
    }

    private void stopVm(String vm) {
        vms.remove(vm);
        ledger.forget("VirtualMachine", vm);
        site.stopVm(vm);
    }

    public void stopAllVms() {
        List.copyOf(vms).forEach(this::stopVm);
    }

    private boolean race(Idle target) {
        if (vms.size() >= MOST_VMS) {
            stopVm(vms.get(0));
        }
        List<BooleanSupplier> rivals = List.of(() -> start(target.resource()), () -> release(target));
        int first = dice.oneIn(4) ? 0 : 1;
        boolean begun = rivals.get(first).getAsBoolean();
        site.pause(dice.upTo(Duration.ofSeconds(first == 0 ? 1 : 3)));
        return begun && rivals.get(1 - first).getAsBoolean();
    }

    private boolean release(Idle target) {
        if (target.seat().pooled()) {
            return site.delete("VGPUPool", target.seat().gpu());
        }
        boolean accepted = false;
        for (JsonNode slot : slotsOf(target.seat())) {
            accepted |= slot.at("/spec/vGPUTypeName").asText().equals(target.type()) && ask(target.seat(), slot, null);
        }
        return accepted;
    }

    /** Mostly for a type that the card has or gets on demand. */
    private void startVm(Seat seat) {
        List<String> likely = seat.pooled()
                ? pools.resourcesOf(seat)
                : slotsOf(seat).stream()
                        .filter(Json::isEnabled)
                        .map(slot ->
                                Host.resourceOf(slot.at("/spec/vGPUTypeName").asText()))
                        .filter(resource -> resource.contains("_"))
                        .toList();
        String resource =
                dice.any(likely).filter(any -> !dice.oneIn(8)).orElseGet(() -> Host.resourceOf(typeFor(seat)));
        start(resource);
    }

    private boolean start(String resource) {
        String vm = (resource.endsWith(Host.RECLAIMED) ? RECLAIMED_VM : "vm-") + ++vmsMade;
        boolean accepted = site.startVm(vm, resource, !dice.oneIn(3));
        if (accepted) {
            vms.add(vm);
            ledger.note("VirtualMachine", vm, Json.parse("{spec: {runStrategy: 'Always'}}"));
        }
        return accepted;
    }

    private void edit(Seat seat) {
        int choice = dice.below(12);
        if (choice == 0 || !Json.isEnabled(objectOf("SRIOVGPUDevice", seat))) {
            setEnabled(seat, choice != 0);
        } else if (choice < 3) {
            changeMode(seat, dice.pick(seat.model().modes()));
        } else {
            String type = choice < 6 ? null : typeFor(seat);
            dice.any(slotsOf(seat)).ifPresent(slot -> ask(seat, slot, type));
        }
    }

    void setEnabled(Seat seat, boolean enabled) {
        if (order("SRIOVGPUDevice", seat.gpu(), "spec: {enabled: " + enabled + "}") && !enabled) {
            ledger.forgetPartsOf(seat.gpu());
        }
    }

    /** A disabled GPU loses its slots, with whatever they ask for. */
    private boolean ask(Seat seat, JsonNode slot, @Nullable String type) {
        return Json.isEnabled(objectOf("SRIOVGPUDevice", seat))
                && order(
                        "VGPUDevice",
                        Json.name(slot),
                        type == null
                                ? "spec: {enabled: false, vGPUTypeName: null}"
                                : "spec: {enabled: true, vGPUTypeName: '" + type + "'}");
    }

    private void changeMode(Seat seat, String mode) {
        if (dice.oneIn(2)) {
            slotsOf(seat).stream().filter(Json::isEnabled).forEach(slot -> ask(seat, slot, null));
        }
        if (!mode.equals("MIG") && Json.isEnabled(objectOf("MigConfiguration", seat))) {
            order("MigConfiguration", seat.gpu(), "spec: {enabled: false}");
        }
        order("SRIOVGPUDevice", seat.gpu(), "metadata: {annotations: {'" + Json.OURS + "mode': '" + mode + "'}}");
        if (mode.equals("MIG")) {
            order("MigConfiguration", seat.gpu(), "spec: {enabled: true, profileSpec: [" + dice.pick(LAYOUTS) + "]}");
        }
    }

    /** The webhooks refuse an edit under a VM, unless it is asked to wait. */
    private boolean order(String kind, String name, String fields) {
        JsonNode wish = Json.parse("{" + fields + "}");
        ObjectNode patch = wish.deepCopy();
        patch.withObject("/metadata/annotations").put(Json.OURS + "when-idle", dice.oneIn(4) ? null : "true");
        boolean accepted = site.patch(kind, name, patch);
        if (accepted) {
            ledger.note(kind, name, wish);
        }
        return accepted;
    }

    private String typeFor(Seat seat) {
        return dice.pick(seat.model().typesIn(Json.annotation(objectOf("SRIOVGPUDevice", seat), "mode")));
    }

    private JsonNode objectOf(String kind, Seat seat) {
        return site.list(kind).stream()
                .filter(object -> Json.name(object).equals(seat.gpu()))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    private List<JsonNode> slotsOf(Seat seat) {
        return site.list("VGPUDevice").stream()
                .filter(slot -> Seat.isSlotOf(seat.gpu(), Json.name(slot)))
                .limit(SLOTS_IN_USE)
                .toList();
    }
}
