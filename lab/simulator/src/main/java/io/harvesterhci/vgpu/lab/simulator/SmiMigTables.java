package io.harvesterhci.vgpu.lab.simulator;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.lab.simulator.InstanceProfile.Slot;
import java.util.List;
import java.util.function.Supplier;

/** The lists of {@code nvidia-smi mig}. */
final class SmiMigTables {
    private static final List<String> PROFILES_HEAD = List.of(
            "| GPU instance profiles:                                                      |",
            "| GPU   Name             ID    Instances   Memory     P2P    SM    DEC   ENC  |",
            "|                              Free/Total   GiB              CE    JPEG  OFA  |");
    private static final String PROFILE_ROW = """
            | %3d  MIG %-13s %2d     %d/%d        %-10s No    %3d     %d     0   |
            |                                                             %d     %d     %d   |
            """;
    private static final List<String> INSTANCES_HEAD = List.of(
            "| GPU instances:                                        |",
            "| GPU   Name             Profile  Instance   Placement  |",
            "|                          ID       ID       Start:Size |");
    private static final List<String> COMPUTE_HEAD = List.of(
            "| Compute instances:                                                 |",
            "| GPU     GPU       Name             Profile   Instance   Placement  |",
            "|       Instance                       ID        ID       Start:Size |",
            "|         ID                                                         |");

    private final Machine machine;
    private final SmiGpu gpu;
    private final Card card;

    SmiMigTables(Machine machine, SmiGpu gpu) {
        this.machine = machine;
        this.gpu = gpu;
        this.card = gpu.card();
    }

    Reply profiles() {
        return withProfiles(() -> table(
                PROFILES_HEAD,
                card.model.instanceProfiles().stream().map(this::profileRow).toList()));
    }

    Reply placements() {
        return withProfiles(() -> new Reply(
                0,
                card.model.instanceProfiles().stream().map(this::placementLine).collect(joining())));
    }

    Reply instances() {
        List<String> rows = card.mig.instances().stream().map(this::instanceRow).toList();
        return gpu.inMigMode(() -> rows.isEmpty() ? none("GPU instances") : table(INSTANCES_HEAD, rows));
    }

    Reply computeInstances() {
        List<String> rows = card.mig.instances().stream()
                .filter(instance -> instance.hasComputeInstance)
                .map(this::computeRow)
                .toList();
        return gpu.inMigMode(() -> rows.isEmpty() ? none("compute instances") : table(COMPUTE_HEAD, rows));
    }

    private Reply withProfiles(Supplier<Reply> list) {
        return card.model.supportsMig() && machine.has(Quirk.PROFILES_WITHOUT_MIG) ? list.get() : gpu.inMigMode(list);
    }

    private Reply none(String things) {
        return machine.has(Quirk.EMPTY_INSTANCE_LIST_SUCCEEDS)
                ? new Reply(0, "There are no " + things + " on this device.\n")
                : Nvml.NOT_FOUND.reply("No " + things + " found");
    }

    private String profileRow(InstanceProfile profile) {
        InstanceProfile.Hardware hardware = profile.hardware();
        return PROFILE_ROW.formatted(
                gpu.number(),
                profile.name(),
                profile.id(),
                card.mig.free(profile),
                profile.max(),
                hardware.gibibytes(),
                hardware.multiprocessors(),
                hardware.decoders(),
                profile.slices(),
                hardware.mediaEngines(),
                hardware.mediaEngines());
    }

    private String placementLine(InstanceProfile profile) {
        String starts = profile.slots().stream()
                .map(Slot::start)
                .sorted()
                .map(String::valueOf)
                .collect(joining(","));
        String noun = profile.slots().size() == 1 ? "Placement " : "Placements";
        return "GPU %2d Profile ID %2d %s: {%s}:%d\n"
                .formatted(gpu.number(), profile.id(), noun, starts, profile.width());
    }

    private String instanceRow(GpuInstance instance) {
        InstanceProfile profile = instance.profile;
        return "| %3d  MIG %-15s %2d       %2d          %d:%d     |\n"
                .formatted(gpu.number(), profile.name(), profile.id(), instance.id, instance.start, profile.width());
    }

    private String computeRow(GpuInstance instance) {
        InstanceProfile profile = instance.profile;
        return "| %3d     %2d       MIG %-15s %2d         0          0:%d     |\n"
                .formatted(gpu.number(), instance.id, profile.name(), profile.computeId(), profile.slices());
    }

    private static Reply table(List<String> head, List<String> rows) {
        int width = head.get(0).length() - 2;
        String rule = "+" + "-".repeat(width) + "+\n";
        return new Reply(
                0, rule + String.join("\n", head) + "\n|" + "=".repeat(width) + "|\n" + String.join(rule, rows) + rule);
    }
}
