package io.harvesterhci.vgpu.lab.faults.live;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.lab.faults.Administrator;
import io.harvesterhci.vgpu.lab.faults.Broken;
import io.harvesterhci.vgpu.lab.faults.Checker;
import io.harvesterhci.vgpu.lab.faults.DeviceAdministrator;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.JournalCheck;
import io.harvesterhci.vgpu.lab.faults.Json;
import io.harvesterhci.vgpu.lab.faults.Ledger;
import io.harvesterhci.vgpu.lab.faults.Neighbour;
import io.harvesterhci.vgpu.lab.faults.Seat;
import io.harvesterhci.vgpu.lab.faults.Vandal;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The lab's campaign. In each round some faults overlap while people work, and then everything has to match again. */
final class Rounds {
    /** Promise 3's time. */
    private static final Duration RECOVERY = Duration.ofMinutes(3);

    /** Longer than two of the agent's rescans. */
    private static final Duration QUIET = Duration.ofSeconds(25);

    private static final int FAULTS_AT_ONCE = 4;
    private static final int ROUNDS_BETWEEN_RESTS = 15;
    private static final Pattern SWEPT = Pattern.compile("Swept (\\S+)");

    private final LabSite site;
    private final Dice dice;
    private final List<Seat> seats;
    private final PrintWriter out;
    private final Administrator administrator;
    private final DeviceAdministrator ofDevices;
    private final Neighbour neighbour;
    private final Checker checker;
    private final LabFaults faults;

    /** The kinds whose turn is yet to come. One that finds nothing to strike keeps its turn. */
    private final List<String> deck = new ArrayList<>();

    private final Map<String, Integer> struck = new TreeMap<>();
    /**
     * The vGPUs that a write to sysfs has removed in this round, between their allocation and their launcher's start.
     */
    private final Set<String> snatched = new HashSet<>();

    private final Set<String> stuckPods = new HashSet<>();
    private final List<Duration> recoveries = new ArrayList<>();

    Rounds(LabSite site, Dice dice, List<Seat> seats, PrintWriter out) {
        this.site = site;
        this.dice = dice;
        this.seats = seats;
        this.out = out;
        Ledger ledger = new Ledger();
        administrator = new Administrator(site, dice, seats, ledger);
        neighbour = new Neighbour(site, dice, ledger);
        checker = new Checker(site, ledger, neighbour);
        ofDevices = new DeviceAdministrator(site, dice, seats, ledger, administrator);
        Vandal vandal = new Vandal(site, dice, ledger);
        faults = new LabFaults(site, dice, administrator, neighbour, vandal);
        faults.addAll(new LabDeviceFaults(site, dice).kinds(ofDevices, vandal));
    }

    void play(int rounds) {
        administrator.enableAll();
        Waits.until("a NIC's object", () -> !site.list("SRIOVNetworkDevice").isEmpty());
        ofDevices.makeVfs();
        checker.awaitConvergence(RECOVERY, Duration.ofSeconds(1));
        for (int round = 1; round <= rounds; round++) {
            site.tell("ROUND " + round);
            List<String> names = strike();
            recoveries.add(recover(mayLosePermits(names)));
            out.printf(
                    "Round %d: %s; all matched after %d s%n",
                    round, String.join(", ", names), recoveries.get(round - 1).toSeconds());
            if (round == rounds || round % ROUNDS_BETWEEN_RESTS == 0) {
                checker.awaitQuiet(QUIET);
                // Whatever had to wait for a VM is due now.
                administrator.stopAllVms();
                ofDevices.stopAllVms();
                recover(false);
            }
        }
        report();
    }

    /** The guard fails open, and goes by the agents' reports. */
    private static boolean mayLosePermits(List<String> faults) {
        return faults.contains(LabFaults.LIST_OVERWRITTEN)
                || (faults.contains(LabFaults.LIST_SYNCED)
                        && !Collections.disjoint(faults, LabFaults.AGAINST_THE_GUARDS));
    }

    private List<String> strike() {
        seats.forEach(administrator::askForOne);
        ofDevices.claimMost();
        neighbour.act();
        Map<String, Runnable> lasting = new LinkedHashMap<>();
        List<String> passedOver = new ArrayList<>();
        while (lasting.size() < FAULTS_AT_ONCE) {
            if (deck.isEmpty()) {
                deck.addAll(faults.names());
            }
            String name = deck.remove(dice.below(deck.size()));
            site.tell("FAULT " + name);
            Optional<Runnable> end = lasting.containsKey(name) ? Optional.empty() : faults.start(name);
            end.ifPresentOrElse(
                    found -> {
                        lasting.put(name, found);
                        work();
                    },
                    () -> passedOver.add(name));
        }
        passedOver.stream().filter(name -> !deck.contains(name)).forEach(deck::add);
        lasting.forEach((name, end) -> {
            end.run();
            site.tell("OVER " + name);
            struck.merge(name, 1, Integer::sum);
        });
        return List.copyOf(lasting.keySet());
    }

    private void work() {
        for (int step = 0; step < 2; step++) {
            administrator.act();
            ofDevices.act();
            site.pause(dice.upTo(Duration.ofMillis(1500)));
        }
        checker.look();
    }

    /** A broken journal says more than the mismatch that may follow from it, so it is read either way. */
    private Duration recover(boolean overwritten) {
        try {
            noteStuckLaunchers();
            return checker.awaitConvergence(RECOVERY, () -> {
                site.pause(Duration.ofSeconds(1));
                noteStuckLaunchers();
            });
        } finally {
            readJournals(overwritten);
        }
    }

    /** The kubelet asks for a device once, and keeps trying a device node that has gone. The add-on ends that. */
    private void noteStuckLaunchers() {
        for (JsonNode pod : site.list("Pod")) {
            boolean stuck = pod.at("/status/containerStatuses/0/state/waiting/message")
                    .asText()
                    .contains("/dev/vfio/");
            if (stuck && !pod.path("metadata").has("deletionTimestamp")) {
                LabNode node = site.nodeOf(pod);
                List<String> journal =
                        LabNode.read(site.journalOf(node)).lines().toList();
                node.devicesOf(pod).stream()
                        .filter(id -> JournalCheck.wasLastLostToAWrite(journal, id))
                        .forEach(snatched::add);
                stuckPods.add(Json.name(pod));
            }
        }
    }

    /**
     * virt-handler sweeps the mdevs of a type that is not permitted, which is not our doing if a fault took its entry.
     */
    private void readJournals(boolean overwritten) {
        List<String> swept = site.take("kubevirt.log").stream()
                .map(SWEPT::matcher)
                .filter(Matcher::find)
                .map(found -> found.group(1))
                .toList();
        if (!overwritten && !swept.isEmpty()) {
            throw new Broken(1, "virt-handler found " + swept + " without a permit");
        }
        snatched.removeAll(swept);
        if (!snatched.isEmpty()) {
            throw new Broken(1, snatched + " were removed under launchers that were starting");
        }
        // An id comes back with its vGPU, so each sweep accounts for one VM's loss alone.
        List<String> losses = new ArrayList<>(swept);
        site.nodes.forEach(node -> checker.readJournal(node.name(), line -> {
            String id = line.split(" ", -1)[1];

            return line.startsWith("remove ")
                    ? swept.contains(id)
                    : line.contains(" was taken from ") && losses.remove(id);
        }));
    }

    private void report() {
        struck.forEach((name, count) -> out.printf("%5d %s%n", count, name));
        out.printf(
                "%5d launchers lost their vGPU to a fault before they had started, and were replaced%n",
                stuckPods.size());
        Collections.sort(recoveries);
        out.printf(
                "Every promise was kept: %d faults in %d rounds, %d VM starts. Recovery: median %d s, longest %d s%n",
                struck.values().stream().mapToInt(Integer::intValue).sum(),
                recoveries.size(),
                site.vmStarts(),
                recoveries.get(recoveries.size() / 2).toSeconds(),
                recoveries.get(recoveries.size() - 1).toSeconds());
    }
}
