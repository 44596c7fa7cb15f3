package io.harvesterhci.vgpu.scenario;

import io.harvesterhci.vgpu.lab.faults.Administrator;
import io.harvesterhci.vgpu.lab.faults.Broken;
import io.harvesterhci.vgpu.lab.faults.DeviceAdministrator;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.Model;
import io.harvesterhci.vgpu.lab.faults.Seat;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import io.harvesterhci.vgpu.lab.simulator.Quirk;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One run, all from its seed: a random node, edits and VMs under overlapping faults, and then the checks. */
final class History {
    /** Promise 3's time. */
    static final Duration RECOVERY = Duration.ofMinutes(3);

    /** How long the product rests after a refused change of mode. */
    private static final Duration REST = Duration.ofMinutes(10);

    /** Longer than the slowest of the agent's periodic looks. */
    static final Duration QUIET = Duration.ofSeconds(65);

    private static final int STEPS = 24;
    private static final int MOST_FAULTS_AT_ONCE = 3;
    private static final List<Quirk> QUIRKS = List.of(
            Quirk.SLOW_RELEASE,
            Quirk.REMOVES_MDEV_AT_EXIT,
            Quirk.REFUSALS_ARE_SILENT,
            Quirk.OWN_LIST_STAYS_FULL,
            Quirk.BUSY_INSTANCE_CAN_BE_DESTROYED,
            Quirk.MIG_MODE_IS_LOST_AT_REBOOT,
            Quirk.VFS_OUTLIVE_DRIVER_POD);

    /** Few at a time, so that edits, VMs and faults meet on one device. */
    private static final List<List<String>> FITTINGS = List.of(
            List.of("nvme", "usb-key"),
            List.of("x520", "usb-key"),
            List.of("x520", "nvme"),
            List.of("x520"),
            List.of("nvme", "nvme", "radeon"),
            List.of("usb-key", "usb-key"));

    /** What a run came to. The failure is null if every promise was kept. */
    record Outcome(
            long seed,
            int faults,
            int vmStarts,
            int failedAdmissions,
            Duration recovery,
            String failure,
            List<String> story) {
        Outcome withoutStory() {
            return new Outcome(seed, faults, vmStarts, failedAdmissions, recovery, failure, List.of());
        }
    }

    private final Dice dice;
    private final List<Seat> seats = new ArrayList<>();
    private final Stage stage;
    private final Administrator administrator;
    private final DeviceAdministrator ofDevices;
    private final boolean hasPassthrough;
    private int faults;
    private Duration recovery = Duration.ZERO;

    private History(long seed) {
        dice = new Dice(seed);
        Model model = dice.pick(List.of(Model.values()));
        seats.add(new Seat(World.NODE, 0, model, dice.oneIn(2)));
        if (dice.oneIn(3)) {
            seats.add(
                    new Seat(World.NODE, 1, dice.oneIn(2) ? model : dice.pick(List.of(Model.values())), dice.oneIn(2)));
        }
        boolean small = !dice.oneIn(25);
        hasPassthrough = hasPassthrough(seed);
        Stream<String> fitted = hasPassthrough ? dice.pick(FITTINGS).stream() : Stream.empty();
        stage = new Stage(
                dice,
                Stream.concat(seats.stream().map(seat -> seat.model().simulated(small)), fitted)
                        .toArray(String[]::new));
        administrator = new Administrator(stage, dice, seats, stage.ledger);
        ofDevices = new DeviceAdministrator(stage, dice, seats, stage.ledger, administrator);
    }

    static boolean hasPassthrough(long seed) {
        return seed % 2 == 0;
    }

    static Outcome run(long seed) {
        History history = new History(seed);
        String failure = null;
        try {
            history.play();
        } catch (AssertionError | RuntimeException e) {
            StringWriter trace = new StringWriter();
            e.printStackTrace(new PrintWriter(trace));
            failure = e instanceof Broken ? e.getMessage() : trace.toString();
        }
        Stage stage = history.stage;
        stage.tell("the end");
        return new Outcome(
                seed,
                history.faults,
                stage.crowd.starts,
                stage.crowd.failedAdmissions,
                history.recovery,
                failure,
                stage.story);
    }

    private void play() {
        setUp();
        Mishaps mishaps = new Mishaps(stage, dice, seats, administrator);
        if (hasPassthrough) {
            mishaps.addDeviceFaults(ofDevices);
        }
        Map<String, Runnable> lasting = new LinkedHashMap<>();
        for (int step = 0; step < STEPS; step++) {
            String fault = dice.pick(mishaps.names());
            if (dice.oneIn(3) && !lasting.containsKey(fault) && lasting.size() < MOST_FAULTS_AT_ONCE) {
                lasting.put(fault, mishaps.start(fault));
                faults++;
            } else if (dice.oneIn(3)) {
                dice.any(List.copyOf(lasting.keySet()))
                        .ifPresent(name -> lasting.remove(name).run());
            }
            if (dice.oneIn(10)) {
                stage.neighbour.act();
            }
            if (!hasPassthrough || dice.oneIn(3)) {
                administrator.act();
            }
            if (hasPassthrough) {
                ofDevices.act();
            }
            stage.pause(dice.upTo(Duration.ofSeconds(dice.oneIn(5) ? 12 : 3)));
            stage.checker.look();
        }
        lasting.values().forEach(Runnable::run);

        recovery = converge();
        stage.checker.awaitQuiet(QUIET);
        // Whatever had to wait for a VM is due now.
        administrator.stopAllVms();
        ofDevices.stopAllVms();
        converge();
    }

    private Duration converge() {
        boolean rests = stage.story.stream().anyMatch(line -> line.contains("MixedSize mode did not go"));
        return stage.checker.awaitConvergence(rests ? RECOVERY.plus(REST) : RECOVERY, () -> {
            stage.pause(Duration.ofSeconds(2));
            // The add-on leaves it to a person to create a list that could lock a VM out.
            if (stage.world.report().toString().contains("PermitBlocked")
                    || stage.list("VGPUPool").toString().contains("PermitBlocked")) {
                stage.overwriteTheList();
            }
        });
    }

    private void setUp() {
        World world = stage.world;
        world.api.dropsConditions = dice.oneIn(2);
        stage.statusPeriod = Duration.ofSeconds(dice.oneIn(2) ? 1 : 10);
        QUIRKS.stream().filter(quirk -> dice.oneIn(6)).forEach(world::with);
        if (hasPassthrough) {
            world.passthrough.switchOn();
            stage.judgesPassthrough = dice.oneIn(3);
        }
        world.on(dice.pick(List.of(Kernel.DEFAULT, Kernel.DEFAULT, Kernel.MDEV, Kernel.VENDOR_VFIO)));
        stage.tell(seats + ", the kubelet reports every " + stage.statusPeriod);
        stage.pause(Duration.ofSeconds(1));
        administrator.enableAll();
        ofDevices.makeVfs();
        stage.pause(Duration.ofSeconds(9));
        seats.forEach(administrator::askForOne);
        ofDevices.claimMost();
    }
}
