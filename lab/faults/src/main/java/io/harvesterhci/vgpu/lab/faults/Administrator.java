package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

    /** Starts a VM, and takes away the idle vGPUs that it could get, a moment before or after. */
    public boolean raceARelease() {
        Map<Seat, String> idle = new LinkedHashMap<>();
        List<Host> hosts = site.hosts();
        for (Seat seat : seats) {
            hosts.stream()
                    .filter(host -> host.node().equals(seat.node()))
                    .flatMap(host -> host.cards().get(seat.index()).vgpus().stream())
                    .filter(vgpu -> !vgpu.isOpen())
                    .forEach(vgpu -> idle.put(seat, vgpu.type()));
        }
        dice.any(List.copyOf(idle.entrySet())).ifPresent(target -> {
            if (vms.size() >= MOST_VMS) {
                stopVm(vms.get(0));
            }
            List<Runnable> rivals = List.of(
                    () -> start("vm-", Host.resourceOf(target.getValue())),
                    () -> release(target.getKey(), target.getValue()));
            int first = dice.oneIn(4) ? 0 : 1;
            rivals.get(first).run();
            site.pause(dice.upTo(Duration.ofSeconds(first == 0 ? 1 : 3)));
            rivals.get(1 - first).run();
        });
        return !idle.isEmpty();
    }

    public void stopVm(String vm) {
        vms.remove(vm);
        site.stopVm(vm);
    }

    public void stopAllVms() {
        List.copyOf(vms).forEach(this::stopVm);
    }

    private void release(Seat seat, String type) {
        if (seat.pooled()) {
            site.delete("VGPUPool", seat.gpu());
        } else {
            slotsOf(seat).stream()
                    .filter(slot -> slot.at("/spec/vGPUTypeName").asText().equals(type))
                    .forEach(slot -> ask(seat, slot, null));
        }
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
        start(resource.endsWith(Host.RECLAIMED) ? RECLAIMED_VM : "vm-", resource);
    }

    private void start(String prefix, String resource) {
        String vm = prefix + ++vmsMade;
        if (site.startVm(vm, resource, !dice.oneIn(3))) {
            vms.add(vm);
        }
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

    private void setEnabled(Seat seat, boolean enabled) {
        if (order("SRIOVGPUDevice", seat.gpu(), "spec: {enabled: " + enabled + "}") && !enabled) {
            ledger.forgetPartsOf(seat.gpu());
        }
    }

    /** A disabled GPU loses its slots, with whatever they ask for. */
    private void ask(Seat seat, JsonNode slot, @Nullable String type) {
        if (Json.isEnabled(objectOf("SRIOVGPUDevice", seat))) {
            order(
                    "VGPUDevice",
                    Json.name(slot),
                    type == null
                            ? "spec: {enabled: false, vGPUTypeName: null}"
                            : "spec: {enabled: true, vGPUTypeName: '" + type + "'}");
        }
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
