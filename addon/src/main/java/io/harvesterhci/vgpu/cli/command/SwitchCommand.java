package io.harvesterhci.vgpu.cli.command;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.fit.SlotPicker;
import io.harvesterhci.vgpu.cluster.status.EditProgress;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code enable} and {@code disable} share: they edit the chosen objects, and wait for the agents. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
abstract class SwitchCommand extends ClusterCommand {
    /** How often the choice is made anew because others have edited the same objects. */
    private static final int ROUNDS = 50;

    private final boolean enables;

    @Mixin
    final GpuSelection selection = new GpuSelection();

    @Option(
            names = "--type",
            paramLabel = "TYPE",
            description = "Works on vGPUs of this type, such as A2-4Q, and not on GPUs.")
    @Nullable
    String type;

    @Option(names = "--count", paramLabel = "N", description = "How many of them. Without it, 1.")
    @Nullable
    Integer count;

    @Mixin
    final EditWaiter waiter = new EditWaiter();

    record Result(List<EditProgress> objects) {}

    SwitchCommand(boolean enables) {
        this.enables = enables;
    }

    abstract ObjectEdit editOf(SRIOVGPUDevice gpu, ClusterCache cluster) throws IOException;

    @Override
    protected void checkUsage() {
        if (type == null && selection.isEmpty()) {
            throw misuse("name a GPU, a --node, or a --type");
        }
        if (count != null && (type == null || count < 1)) {
            throw misuse("--count takes 1 or more, and needs --type");
        }
    }

    @Override
    protected int run(Connection connection) throws IOException, InterruptedException {
        List<EditProgress.Goal> goals = new ArrayList<>();
        try {
            for (int round = 1; !editAll(connection, goals); round++) {
                if (round == ROUNDS) {
                    throw new IOException("others keep editing the same objects; try again");
                }
            }
        } catch (IOException e) {
            String changed =
                    Text.some(goals.stream().map(EditProgress.Goal::name).toList());
            throw goals.isEmpty() ? e : new IOException(e.getMessage() + " (already changed: " + changed + ")", e);
        }
        List<EditProgress> objects = waiter.follow(EditWaiter.ofGpus(connection, goals), this::tell);
        output.print(new Result(objects), () -> EditWaiter.tableOf(objects));
        List<String> unfinished = waiter.unfinished(objects);
        if (!unfinished.isEmpty()) {
            throw new IOException("not done: " + Text.some(unfinished)
                    + "; the request stays unless a pool undoes it, and kubectl vgpu doctor has the next step");
        }
        return 0;
    }

    /** Makes the edits that are still missing, each with its goal. False if someone else edited an object first. */
    private boolean editAll(Connection connection, List<EditProgress.Goal> goals) throws IOException {
        ClusterSnapshot snapshot = new SnapshotLoader(connection)
                .require(SnapshotLoader.GPUS)
                .want(List.of(Node.class, VGPUPool.class))
                .wantInstallation()
                .snapshot();
        List<ObjectEdit> edits = editsLeft(snapshot, goals);
        // A dry run first, so that one refusal leaves the other objects unchanged too.
        for (ObjectEdit edit : edits) {
            if (edit.send(connection, true).isEmpty()) {
                return false;
            }
        }
        for (ObjectEdit edit : edits) {
            var written = edit.send(connection, false).orElse(null);
            if (written == null) {
                return false;
            }
            long generation = written.result().getMetadata().getGeneration();
            written.warnings().forEach(warning -> tell("Warning: " + warning));
            if (goals.stream().noneMatch(goal -> goal.node().equals(edit.node()))) {
                GpuSelection.whyStale(snapshot, edit.node())
                        .ifPresent(cause -> tell("Warning: the edit has no effect for now. " + cause));
            }
            goals.add(new EditProgress.Goal(edit.node(), edit.name(), generation, enables, edit.mode()));
        }
        return true;
    }

    private List<ObjectEdit> editsLeft(ClusterSnapshot snapshot, List<EditProgress.Goal> made) throws IOException {
        List<ObjectEdit> edits = new ArrayList<>();
        if (type == null) {
            for (SRIOVGPUDevice gpu : selection.gpusIn(snapshot.cluster())) {
                if (made.stream().noneMatch(goal -> goal.name().equals(Metadata.nameOf(gpu)))) {
                    edits.add(editOf(gpu, snapshot.cluster()));
                }
            }
        } else {
            SlotPicker picker = selection.pickerIn(snapshot, type, enables);
            int left = requireNonNullElse(count, 1) - made.size();
            for (VGPUDevice slot : enables ? picker.toEnable(left) : picker.toDisable(left)) {
                edits.add(ObjectEdit.of(slot, enables ? picker.type() : null));
            }
        }
        return edits;
    }
}
