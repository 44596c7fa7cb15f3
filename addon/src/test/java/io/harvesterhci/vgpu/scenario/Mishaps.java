package io.harvesterhci.vgpu.scenario;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.lab.faults.Administrator;
import io.harvesterhci.vgpu.lab.faults.DeviceAdministrator;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.Seat;
import io.harvesterhci.vgpu.lab.faults.Vandal;
import io.harvesterhci.vgpu.lab.simulator.Fault;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The faults of a {@link History}. Each is started here, and ended by what it returns. */
final class Mishaps {
    private static final Runnable OVER = () -> {};
    private static final List<Class<? extends HasMetadata>> WATCHED = List.of(
            SRIOVGPUDevice.class,
            VGPUDevice.class,
            MigConfiguration.class,
            VGPUNode.class,
            KubeVirt.class,
            Pod.class,
            VirtualMachineInstance.class,
            VGPUPool.class,
            Node.class);
    private static final List<Class<? extends HasMetadata>> OF_PASSTHROUGH = List.of(
            PCIDevice.class, PCIDeviceClaim.class, USBDevice.class, USBDeviceClaim.class, SRIOVNetworkDevice.class);
    private static final List<Fault> OF_THE_DRIVER = List.of(
            Fault.SCRIPT_LIES,
            Fault.SCRIPT_LOCKED_OUT,
            Fault.SCRIPT_DIES,
            Fault.SCRIPT_HANGS,
            Fault.CREATE_FAILS,
            Fault.CREATE_LIES,
            Fault.REMOVE_FAILS,
            Fault.SMI_FAILS,
            Fault.SMI_HANGS,
            Fault.SMI_GARBAGE,
            Fault.SECOND_INSTANCE_FAILS,
            Fault.INSTANCE_IN_USE);

    private final Stage stage;
    private final World world;
    private final Dice dice;
    private final List<Seat> seats;
    private final Vandal vandal;
    private final Map<String, Supplier<Runnable>> kinds = new TreeMap<>();

    /** What may happen at each of the product's steps, and before each of its writes to the API server. */
    private final List<Runnable> hazards = new ArrayList<>();

    private final List<Runnable> apiHazards = new ArrayList<>();
    private final List<Predicate<String>> hidden = new ArrayList<>();
    private boolean interleaving;

    Mishaps(Stage stage, Dice dice, List<Seat> seats, Administrator administrator) {
        this.stage = stage;
        this.world = stage.world;
        this.dice = dice;
        this.seats = seats;
        vandal = new Vandal(stage, dice, stage.ledger);
        stage.atEachStep = () -> List.copyOf(hazards).forEach(Runnable::run);
        world.api.beforeWrite = write -> {
            stage.atEachStep.run();
            apiHazards.forEach(Runnable::run);
        };
        world.files.broken = path -> hidden.stream().anyMatch(paths -> paths.test(path));
        world.beforeListingPods = () -> apiHazards.forEach(Runnable::run);
        world.kubelet.afterAnswering = () -> stage.atEachStep.run();

        addProcessFaults();
        addHostFaults();
        addPeoplesFaults(administrator);
    }

    private void addProcessFaults() {
        kinds.put(
                "kills",
                () -> risk(hazards, 20, () -> {
                    stage.tell("killed");
                    // A start takes time, or a process that dies again and again would stop the clock.
                    world.stall(Duration.ofMillis(100));
                    throw new World.Killed();
                }));
        kinds.put("slow steps", () -> risk(hazards, 6, this::stall));
        kinds.put(
                "write conflicts",
                () -> risk(apiHazards, 4, () -> {
                    throw FakeApiServer.error(dice.pick(List.of(409, 500)));
                }));
        kinds.put("lost answers", this::loseAnswers);
        kinds.put("stale agent cache", () -> lag(world.caches, List.of(dice.pick(WATCHED.subList(0, 6)))));
        kinds.put("stale manager cache", () -> lag(world.harvester.caches, List.of(dice.pick(WATCHED))));
        kinds.put("stale scheduler", () -> {
            stage.crowd.schedulerIsCurrent = false;
            return () -> stage.crowd.schedulerIsCurrent = true;
        });
        kinds.put("API outage", this::cutOff);
        kinds.put("agent down", this::stopAgent);
        kinds.put("manager down", this::stopManager);
        kinds.put("kubelet restart", this::stopKubelet);
    }

    private void addHostFaults() {
        kinds.put("reboot", () -> once(stage::reboot));
        kinds.put("driver restart", this::stopDriver);
        kinds.put("driver fault", this::breakDriver);
        kinds.put("another driver fault", this::breakDriver);
        kinds.put("unreadable GPU", this::hideGpu);
        kinds.put("GPU off the bus", this::unplug);
        kinds.put("unreadable processes", this::hideProcesses);
        kinds.put("driver pod down", () -> {
            world.driver.daemonRuns = false;
            return () -> world.driver.daemonRuns = true;
        });

        kinds.put(
                "vGPU removed",
                () -> once(
                        () -> dice.any(List.copyOf(world.vgpus().keySet())).ifPresent(world.host::removeAsOutsider)));
    }

    private void addPeoplesFaults(Administrator administrator) {
        kinds.put("Node deleted", () -> {
            if (!vandal.deleteNode(World.NODE)) {
                return OVER;
            }
            world.api.collectGarbage();
            return stage::registerNode;
        });
        kinds.put("list synced", () -> once(stage::syncTheList));
        kinds.put("driver pod deleted", () -> stage.mayDeleteDriverPod() ? stopDriver() : OVER);
        kinds.put("list overwritten", () -> once(stage::overwriteTheList));
        kinds.put("object deleted", () -> once(vandal::deleteAnObject));
        kinds.put("object malformed", () -> vandal.malformAnObject().orElse(OVER));
        kinds.put("lingering VM", this::forceDelete);
        kinds.put("release race", () -> once(administrator::raceARelease));
    }

    /** For a node that has passthrough on. */
    void addDeviceFaults(DeviceAdministrator administrator) {
        DeviceMishaps devices = new DeviceMishaps(stage, dice);
        // These are of little account to a whole device, and would crowd the others out.
        kinds.keySet()
                .removeAll(List.of(
                        "another driver fault",
                        "driver pod down",
                        "driver pod deleted",
                        "vGPU removed",
                        "object malformed",
                        "release race"));
        kinds.put("another USB device replugged", devices::replug);
        kinds.put("USB device replugged", devices::replug);
        kinds.put(
                "bind fails",
                () -> switchOn(dice.pick(List.of(Fault.BIND_BUSY, Fault.BIND_BUSY, Fault.MODPROBE_FAILS))));
        kinds.put("function unbound", () -> once(devices::unbind));
        kinds.put("drive mounted", devices::mount);
        kinds.put("VF bonded", devices::bond);
        kinds.put("unreadable function", () -> hide(devices.pathsOfOne()));
        kinds.put("stale agent cache of devices", () -> lag(world.caches, List.of(dice.pick(OF_PASSTHROUGH))));
        kinds.put(
                "stale manager cache of devices",
                () -> lag(world.harvester.caches, List.of(dice.pick(OF_PASSTHROUGH))));
        kinds.put("device's object deleted", () -> once(vandal::deleteADevicesObject));
        kinds.put("claim release race", () -> once(administrator::raceARelease));
    }

    List<String> names() {
        return List.copyOf(kinds.keySet());
    }

    Runnable start(String name) {
        stage.tell("FAULT " + name);
        Runnable end = kinds.get(name).get();
        return () -> {
            if (end != OVER) {
                stage.tell("OVER " + name);
            }
            end.run();
        };
    }

    private static Runnable once(Runnable fault) {
        fault.run();
        return OVER;
    }

    private Runnable risk(List<Runnable> where, int oneIn, Runnable harm) {
        Runnable hazard = () -> {
            if (dice.oneIn(oneIn)) {
                harm.run();
            }
        };
        where.add(hazard);
        return () -> where.remove(hazard);
    }

    /** A write that blocks or a process that is not scheduled, while VMs go on. */
    private void stall() {
        if (!interleaving) {
            interleaving = true;
            for (int step = dice.below(6); step >= 0; step--) {
                world.stall(dice.upTo(Duration.ofSeconds(dice.oneIn(10) ? 12 : 1)));
                stage.advance();
            }
            interleaving = false;
        }
    }

    private Runnable loseAnswers() {
        world.api.afterWrite = () -> {
            stage.atEachStep.run();
            if (dice.oneIn(4)) {
                throw FakeApiServer.error(504);
            }
        };
        return () -> world.api.afterWrite = () -> stage.atEachStep.run();
    }

    private Runnable lag(Caches caches, List<Class<? extends HasMetadata>> types) {
        stage.tell("frozen: " + types.stream().map(Class::getSimpleName).toList());
        types.forEach(caches::freeze);
        return () -> types.forEach(caches::thaw);
    }

    private Runnable cutOff() {
        List<Class<? extends HasMetadata>> all =
                Stream.concat(WATCHED.stream(), OF_PASSTHROUGH.stream()).toList();
        List<Runnable> ends =
                List.of(lag(world.caches, all), lag(world.harvester.caches, all), risk(apiHazards, 1, () -> {
                    throw new KubernetesClientException("connection refused");
                }));
        setCutOff(true);
        return () -> {
            setCutOff(false);
            ends.forEach(Runnable::run);
        };
    }

    private void setCutOff(boolean on) {
        world.caches.setCutOff(on);
        world.harvester.caches.setCutOff(on);
        world.driver.cutsOff = command -> on;
    }

    /** The kubelet calls the devices of a plugin that has gone unhealthy. */
    private Runnable stopAgent() {
        world.agentUp = false;
        world.restartAgent();
        return () -> {
            world.agentUp = true;
            world.restartAgent();
        };
    }

    private Runnable stopManager() {
        world.managerUp = false;
        return () -> {
            world.managerUp = true;
            world.harvester.restartManager();
        };
    }

    private Runnable stopKubelet() {
        world.kubelet.down = true;
        return () -> {
            world.kubelet.down = false;
            world.kubelet.starting = true;
            stage.pause(dice.upTo(Duration.ofSeconds(3)));
            world.kubelet.starting = false;
        };
    }

    private Runnable stopDriver() {
        world.host.setDriver(DriverState.STOPPED);
        return () -> {
            if (world.host.driver() == DriverState.STOPPED) {
                world.host.setDriver(DriverState.STARTING);
                stage.pause(dice.upTo(Duration.ofSeconds(4)));
                world.host.setDriver(DriverState.READY);
            }
        };
    }

    private Runnable breakDriver() {
        return switchOn(dice.pick(OF_THE_DRIVER));
    }

    private Runnable switchOn(Fault fault) {
        world.host.setFault(fault, true);
        return () -> world.host.setFault(fault, false);
    }

    private Runnable hideGpu() {
        String part = dice.pick(seats).address().substring(0, 11) + dice.pick(List.of("0", "4", "5"));
        stage.tell("unreadable: " + part);
        return hide(path -> path.contains(part));
    }

    private Runnable hideProcesses() {
        String pattern = dice.pick(List.of("proc", "proc/[0-9]+/fd", "proc/[0-9]+/fd/.*"));
        stage.tell("unreadable: " + pattern);
        return hide(Pattern.compile(pattern).asMatchPredicate());
    }

    private Runnable hide(Predicate<String> paths) {
        hidden.add(paths);
        return () -> hidden.remove(paths);
    }

    private Runnable unplug() {
        NvidiaHost boot = world.host;
        String gpu = dice.pick(seats).address();
        boot.setOnBus(gpu, false);
        return () -> {
            if (world.host == boot) {
                boot.setOnBus(gpu, true);
            }
        };
    }

    private Runnable forceDelete() {
        return dice.any(stage.crowd.running())
                .<Runnable>map(vm -> {
                    world.host.setLingering("default_" + vm, true);
                    stage.crowd.deletePodOf(vm);
                    return () -> world.host.setLingering("default_" + vm, false);
                })
                .orElse(OVER);
    }
}
