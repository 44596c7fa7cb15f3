package io.harvesterhci.vgpu.cli.device;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.core.common.Text;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a request about devices comes to: what to tell the user first, what to write, and what to wait for. */
public final class DeviceEdit {
    private final Set<String> notes = new LinkedHashSet<>();
    private final List<DeviceWrite> preparations = new ArrayList<>();
    private final List<DeviceWrite> writes = new ArrayList<>();
    private final List<DeviceGoal> goals = new ArrayList<>();

    DeviceEdit() {}

    /** All that a plan reads. It fails for a user who may not list the devices and their claims. */
    public static ClusterDevices load(Connection connection, Audience reader) throws IOException {
        ClusterDevices devices = loadVisible(connection, reader);
        Optional<String> gap = devices.whyIncomplete();
        if (gap.isPresent()) {
            throw new IOException(gap.get() + "; ask for the ClusterRole harvester-vgpu-admin");
        }
        return devices;
    }

    /** The same, without what the user may not list. */
    public static ClusterDevices loadVisible(Connection connection, Audience reader) throws IOException {
        ClusterSnapshot snapshot = new SnapshotLoader(connection)
                .want(List.of(VGPUNode.class, SRIOVGPUDevice.class, VGPUPool.class, Node.class))
                .want(List.of(VirtualMachine.class, VirtualMachineInstance.class))
                .wantDevices()
                .wantInstallation()
                .snapshot();
        return new ClusterDevices(snapshot, reader);
    }

    /** What it does beyond what was asked, and what follows from it. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    public List<DeviceGoal> goals() {
        return List.copyOf(goals);
    }

    /** Returns the writes in words. Fails if one would be refused, as far as that shows before any is made. */
    public List<String> rehearse(Connection connection) throws IOException {
        send(connection, preparations.isEmpty() ? writes : preparations, true);
        return Stream.concat(preparations.stream(), writes.stream())
                .map(DeviceWrite::description)
                .toList();
    }

    /** Returns the warnings. A dry run comes first, so that one refusal leaves the other devices unchanged too. */
    public List<String> apply(Connection connection) throws IOException {
        List<String> warnings = new ArrayList<>();
        for (List<DeviceWrite> stage : List.of(preparations, writes)) {
            send(connection, stage, true);
            warnings.addAll(send(connection, stage, false));
        }
        return warnings;
    }

    void note(String sentence) {
        notes.add(Text.line(sentence));
    }

    /** A write without which the others would be refused. */
    void prepare(DeviceWrite write) {
        preparations.add(write);
    }

    void write(DeviceWrite write) {
        writes.add(write);
    }

    void await(DeviceGoal goal) {
        goals.add(goal);
    }

    /** Refuses a node where nothing would follow the edit, and warns of one where nothing does for now. */
    void checkNodeOf(HostDevice device, ClusterDevices devices) throws IOException {
        Optional<ClusterFinding> unserved = devices.whyNotServed(device.node());
        if (unserved.isPresent()) {
            throw new IOException("nothing would act on " + device.name() + ". "
                    + unserved.get().message() + " " + unserved.get().nextStep() + ".");
        }
        noteOutageOf(device, devices);
    }

    void noteOutageOf(HostDevice device, ClusterDevices devices) {
        devices.snapshot()
                .whyStale(device.node())
                .filter(any -> device.isOurs())
                .ifPresent(cause -> note("This has no effect for now. " + cause.subject() + ": " + cause.message() + " "
                        + cause.nextStep()));
    }

    private static List<String> send(Connection connection, List<DeviceWrite> stage, boolean dryRun)
            throws IOException {
        List<String> warnings = new ArrayList<>();
        for (DeviceWrite write : stage) {
            warnings.addAll(write.send(connection, dryRun));
        }
        return warnings;
    }
}
