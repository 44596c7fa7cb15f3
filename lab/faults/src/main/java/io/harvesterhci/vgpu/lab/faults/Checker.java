package io.harvesterhci.vgpu.lab.faults;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Holds a site to the five promises. It goes by the simulators, the kubelets and the API server's record of writes. */
public final class Checker {
    private static final Pattern STOPS_A_VM = Pattern.compile(
            "delete (VirtualMachine|VirtualMachineInstance|Pod) (?!" + Administrator.RECLAIMED_VM + ").*");
    private static final String DELETES_A_POD = "delete Pod ";
    private static final Set<String> OTHERS = Set.of("KubeVirt", "Node");
    private static final Set<String> INTENT = Set.of(
            "SRIOVGPUDevice",
            "VGPUDevice",
            "MigConfiguration",
            "PCIDevice",
            "PCIDeviceClaim",
            "USBDeviceClaim",
            "SRIOVNetworkDevice");

    private static final Pattern CHANGES_A_DEVICE =
            Pattern.compile("(create|remove|bind|sriov-manage|nvidia-smi|unbind|override|modprobe|sriov_numvfs|vf) .*");

    /** For what follows from the last change, such as the release of an on-demand vGPU. */
    private static final Duration LAST_WRITES = Duration.ofMinutes(1);

    private final Site site;
    private final Ledger ledger;
    private final Neighbour neighbour;
    private final Map<String, JournalCheck> journals = new HashMap<>();
    private List<String> lastWrites = List.of();
    private Instant lastWriteAt = Instant.MIN;

    public Checker(Site site, Ledger ledger, Neighbour neighbour) {
        this.site = site;
        this.ledger = ledger;
        this.neighbour = neighbour;
    }

    /**
     * Promises 1 and 2, for all that has been done to a node. Takes the test of whether a fault accounts for a line.
     */
    public void readJournal(String node, Predicate<String> excused) {
        JournalCheck check = journals.computeIfAbsent(node, JournalCheck::new);
        List<String> lines = site.takeJournal(node);
        noteWrites(lines.stream().filter(CHANGES_A_DEVICE.asMatchPredicate()).toList());
        lines.forEach(line -> check.read(line, excused));
    }

    /** What must hold at every moment, also while faults last. */
    public void look() {
        look(new Sight(site));
    }

    /** Promise 3. Returns how long it took. */
    public Duration awaitConvergence(Duration limit, Duration period) {
        return awaitConvergence(limit, () -> site.pause(period));
    }

    /** The same, with what is done between two looks. */
    public Duration awaitConvergence(Duration limit, Runnable pause) {
        Instant start = site.now();
        for (List<String> open = mismatches(); !open.isEmpty(); open = mismatches()) {
            if (site.now().isAfter(start.plus(limit))) {
                throw new Broken(3, "after " + limit.toSeconds() + " s, " + String.join("; ", open));
            }
            pause.run();
        }
        return Duration.between(start, site.now());
    }

    /** Promise 5: the last writes are over within a minute, none follows for a while, and all still matches then. */
    public void awaitQuiet(Duration quiet) {
        Instant start = site.now();
        lastWriteAt = start;
        while (site.now().isBefore(lastWriteAt.plus(quiet))) {
            // A write that this look finds may have come right after the last.
            Instant lastLook = site.now();
            site.pause(quiet.dividedBy(5));
            readWrites();
            journals.keySet().forEach(node -> readJournal(node, line -> false));
            if (lastWriteAt.isAfter(lastLook) && lastLook.isAfter(start.plus(LAST_WRITES))) {
                throw new Broken(5, "after " + LAST_WRITES.toSeconds() + " s it still writes: " + lastWrites);
            }
        }
        List<String> open = mismatches();
        if (!open.isEmpty()) {
            throw new Broken(3, "it has come to rest, and " + String.join("; ", open));
        }
    }

    /** What is not yet as the specs ask. */
    public List<String> mismatches() {
        Sight sight = new Sight(site);
        look(sight);
        Stream<String> ofCards = sight.hosts().stream()
                .flatMap(host -> host.cards().stream()
                        .flatMap(card -> Stream.concat(
                                CardCheck.mismatches(sight, host, card), PoolCheck.mismatches(sight, host, card))));
        return Stream.of(
                        ledger.changed(sight, INTENT),
                        ofCards,
                        ServiceCheck.mismatches(sight),
                        PassthroughCheck.mismatches(sight))
                .flatMap(faults -> faults)
                .toList();
    }

    private void look(Sight sight) {
        readWrites();
        for (Host host : sight.hosts()) {
            host.advertised().values().stream()
                    .flatMap(Set::stream)
                    .filter(id -> host.namesOf(id).size() > 1)
                    .findFirst()
                    .ifPresent(id -> {
                        throw new Broken(2, host.node() + " advertises " + id + " as " + host.namesOf(id));
                    });
        }
        ledger.changed(sight, Set.of("VirtualMachine")).findFirst().ifPresent(change -> {
            throw new Broken(1, change);
        });
        Stream.concat(ledger.changed(sight, OTHERS), neighbour.changes(sight))
                .findFirst()
                .ifPresent(change -> {
                    throw new Broken(4, change);
                });
    }

    private void readWrites() {
        List<String> writes = site.takeWrites();
        noteWrites(writes);
        writes.stream()
                .filter(STOPS_A_VM.asMatchPredicate())
                .filter(write ->
                        !(write.startsWith(DELETES_A_POD) && site.wasStuck(write.substring(DELETES_A_POD.length()))))
                .findFirst()
                .ifPresent(write -> {
                    throw new Broken(1, "the add-on tried to " + write);
                });
    }

    private void noteWrites(List<String> writes) {
        if (!writes.isEmpty()) {
            lastWrites = writes;
            lastWriteAt = site.now();
        }
    }
}
