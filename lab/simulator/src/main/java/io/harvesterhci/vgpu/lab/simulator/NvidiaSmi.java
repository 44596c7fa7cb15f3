package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** NVIDIA's management program, as far as vGPU and MIG go. Without {@code -i} it works on each card in turn. */
public final class NvidiaSmi {
    private static final Reply NO_DRIVER = new Reply(
            9,
            "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver. "
                    + "Make sure that the latest NVIDIA driver is installed and running.\n");
    private static final Reply BAD_ARGUMENTS =
            new Reply(2, "Invalid combination of input arguments. Please run 'nvidia-smi -h' for help.\n");
    private static final Reply GARBAGE = new Reply(0, "| ERR! : ERR! |\nGPU ?? {,}: 0x\n    Name\n+--\n");
    private static final Pattern PADDING = Pattern.compile(" {2,}");

    private final NvidiaHost host;
    private final Machine machine;

    public NvidiaSmi(NvidiaHost host) {
        this.host = host;
        this.machine = host.machine;
    }

    public Reply run(List<String> arguments) {
        String command = "nvidia-smi " + String.join(" ", arguments);
        synchronized (host) {
            // It opens every card, and so can cost the script its lock or its rebind.
            if (machine.cards.stream().anyMatch(card -> card.locked)) {
                machine.violation(command + " ran while sriov-manage had a card");
            }
            Reply reply = breakdown().orElseGet(() -> execute(SmiArguments.parse(arguments), command));
            return machine.has(Quirk.WIDE_COLUMNS)
                    ? new Reply(
                            reply.exitCode(), PADDING.matcher(reply.output()).replaceAll("$0$0 "))
                    : reply;
        }
    }

    private Optional<Reply> breakdown() {
        if (machine.has(Fault.SMI_HANGS)) {
            return Optional.of(Reply.HANGS);
        }
        if (machine.has(Fault.SMI_FAILS)) {
            return Optional.of(new Reply(255, "Failed to initialize NVML: Unknown Error\n"));
        }
        if (machine.has(Fault.SMI_GARBAGE)) {
            return Optional.of(GARBAGE);
        }
        return machine.driver == DriverState.READY ? Optional.empty() : Optional.of(NO_DRIVER);
    }

    private Reply execute(SmiArguments arguments, String command) {
        List<SmiGpu> gpus = select(arguments);
        if (gpus.isEmpty()) {
            return new Reply(Nvml.NOT_FOUND.exitCode, "No devices were found\n");
        }
        for (SmiGpu gpu : gpus) {
            if (gpu.card().fallen) {
                return Nvml.GPU_IS_LOST.reply("Unable to determine the device handle for GPU "
                        + gpu.card().busId());
            }
        }
        Optional<Function<SmiGpu, Reply>> change = change(arguments, command);
        if (change.isPresent()) {
            Reply reply = Reply.ofEach(gpus, change.get());
            machine.changed(command);
            return reply;
        }
        Reply reply = Reply.ofEach(gpus, gpu -> query(arguments, gpu));
        return arguments.shape().equals("-q")
                ? reply.after(SmiCardReport.heading(visible().size()))
                : reply;
    }

    private Reply query(SmiArguments arguments, SmiGpu gpu) {
        SmiMigTables tables = new SmiMigTables(machine, gpu);
        return switch (arguments.shape()) {
            case "-q" -> new SmiCardReport(machine, gpu.card()).full();
            case "--format=csv,noheader --query-gpu=mig.mode.current" ->
                new SmiCardReport(machine, gpu.card()).migMode();
            case "vgpu -s -v" -> new SmiTypeReport(machine, gpu.card()).supportedTypes();
            case "mig -lgip" -> tables.profiles();
            case "mig -lgipp" -> tables.placements();
            case "mig -lgi" -> tables.instances();
            case "mig -lci" -> tables.computeInstances();
            default -> BAD_ARGUMENTS;
        };
    }

    private Optional<Function<SmiGpu, Reply>> change(SmiArguments arguments, String command) {
        SmiModes modes = new SmiModes(machine, host.manager, command);
        SmiMigChanges mig = new SmiMigChanges(machine, host.manager, arguments, command);
        return switch (arguments.shape()) {
            case "-mig" -> Optional.of(gpu -> turn(arguments.value("-mig"), on -> modes.setMig(gpu.card(), on)));
            case "vgpu -shm" ->
                Optional.of(gpu -> turn(arguments.value("-shm"), on -> modes.setMixedSizes(gpu.card(), on)));
            case "mig -cgi", "mig -C -cgi" -> Optional.of(mig::createInstances);
            case "mig -cci", "mig -cci -gi" -> Optional.of(mig::createComputeInstances);
            case "mig -dci", "mig -dci -gi" -> Optional.of(mig::destroyComputeInstances);
            case "mig -dgi", "mig -dgi -gi" -> Optional.of(mig::destroyInstances);
            default -> Optional.empty();
        };
    }

    private List<SmiGpu> select(SmiArguments arguments) {
        return visible().stream()
                .filter(gpu ->
                        !arguments.has("-i") || arguments.values("-i").stream().anyMatch(gpu::isCalled))
                .toList();
    }

    private List<SmiGpu> visible() {
        List<Card> cards = machine.cards.stream().filter(Card::isOnNvidia).toList();
        return cards.stream().map(card -> new SmiGpu(cards.indexOf(card), card)).toList();
    }

    private static Reply turn(String value, Function<Boolean, Reply> action) {
        return Set.of("0", "1").contains(value) ? action.apply(value.equals("1")) : BAD_ARGUMENTS;
    }
}
