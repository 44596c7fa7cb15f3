package io.harvesterhci.vgpu.core.pool.plan;

import static io.harvesterhci.vgpu.core.gpu.plan.SampleGpus.fullName;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.fit.Fit;
import io.harvesterhci.vgpu.core.gpu.plan.SampleGpus;
import io.harvesterhci.vgpu.core.gpu.state.DriverReport;
import io.harvesterhci.vgpu.core.gpu.state.Vgpu;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.MigLayout;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.type.Tier;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.core.pool.model.GpuIdentity;
import io.harvesterhci.vgpu.core.pool.model.Obstacle;
import io.harvesterhci.vgpu.core.pool.model.PoolGpu;
import io.harvesterhci.vgpu.core.pool.model.PoolSlot;
import io.harvesterhci.vgpu.core.pool.model.WaitReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Builds a GPU as pools see it. It starts out on node1, enabled, healthy, shareable, empty and in the main pool.
 * What is said of a vGPU is about the one that was added last.
 */
final class PoolGpuFixture {
    private final SampleGpus model;
    private final List<VgpuFixture> vgpus = new ArrayList<>();
    private String node = "node1";
    private NodeRole role = NodeRole.OWNER;
    private Obstacle nodeOutage;
    private String pool = PoolFixture.MAIN;
    private boolean enabled = true;
    private GpuMode mode = GpuMode.EQUAL_SIZE;
    private List<String> instances = List.of();
    private Finding fault;
    private int numaNode;
    private boolean nearNic;
    private boolean reclaimEnabled = true;
    private boolean shareable = true;

    private static final class VgpuFixture {
        String type;
        boolean exists = true;
        Finding fault;
        PoolSlot.Mark mark = new PoolSlot.Mark(PoolFixture.MAIN, null, PoolSlot.Idleness.NOT_YET, false);
        PoolSlot.Reclaim reclaimed;
        PoolSlot.Tenure tenure;
    }

    private PoolGpuFixture(SampleGpus model) {
        this.model = model;
    }

    static PoolGpuFixture a2() {
        return new PoolGpuFixture(SampleGpus.A2);
    }

    static PoolGpuFixture a100() {
        return new PoolGpuFixture(SampleGpus.A100);
    }

    PoolGpuFixture node(String name) {
        return with(() -> node = name);
    }

    PoolGpuFixture companion() {
        return with(() -> role = NodeRole.COMPANION);
    }

    PoolGpuFixture agentDown() {
        return with(() -> nodeOutage = WaitReason.AGENT_DOWN.as("the agent is down"));
    }

    /** As it is discovered: disabled, and in no pool. */
    PoolGpuFixture untouched() {
        return with(() -> enabled = false).with(() -> pool = null);
    }

    PoolGpuFixture inMode(GpuMode current) {
        return with(() -> mode = current);
    }

    PoolGpuFixture inMig(String... profiles) {
        return inMode(GpuMode.MIG).with(() -> instances = List.of(profiles));
    }

    PoolGpuFixture fault(Reason reason) {
        return with(() -> fault = reason.because("As the table says."));
    }

    PoolGpuFixture numaNode(int number) {
        return with(() -> numaNode = number);
    }

    PoolGpuFixture nearNic() {
        return with(() -> nearNic = true);
    }

    PoolGpuFixture reclaimOff() {
        return with(() -> reclaimEnabled = false).unshareable();
    }

    PoolGpuFixture unshareable() {
        return with(() -> shareable = false);
    }

    /** An idle vGPU that the pool has made, in the next slot. */
    PoolGpuFixture has(String type) {
        return with(() -> vgpus.add(new VgpuFixture())).with(() -> last().type = type);
    }

    PoolGpuFixture hasReclaimed(String type) {
        return has(type).with(() -> last().reclaimed = new PoolSlot.Reclaim(false, false));
    }

    PoolGpuFixture byHand() {
        return with(() -> last().mark = null);
    }

    PoolGpuFixture madeFor(String vm, PoolSlot.Idleness idleness) {
        return with(() -> last().mark = new PoolSlot.Mark(PoolFixture.MAIN, vm, idleness, false));
    }

    PoolGpuFixture notMadeYet() {
        return with(() -> last().exists = false);
    }

    PoolGpuFixture creationFailed() {
        return notMadeYet().with(() -> last().fault = Reason.CREATE_FAILED.because("As the table says."));
    }

    PoolGpuFixture held() {
        return with(() -> last().tenure = last().reclaimed == null ? PoolSlot.Tenure.FIRM : PoolSlot.Tenure.EVICTABLE);
    }

    PoolGpuFixture stopping() {
        return with(() -> last().tenure = PoolSlot.Tenure.STOPPING);
    }

    PoolGpuFixture recalled() {
        return with(() -> last().reclaimed = new PoolSlot.Reclaim(true, true));
    }

    PoolGpu build(int index) {
        String name = String.valueOf((char) ('a' + index));
        DriverReport report = model.report(mode, false, instances);
        List<PoolSlot> slots = new ArrayList<>();
        while (enabled && slots.size() < SampleGpus.SLOTS) {
            slots.add(slot(name + slots.size(), slots.size()));
        }
        List<String> types = enabled ? model.types.stream().map(VgpuType::name).toList() : List.of();
        MigLayout layout = instances.isEmpty() ? null : report.layout();
        return new PoolGpu(
                name,
                new PoolGpu.Host(node, Map.of(), role, nodeOutage),
                new GpuIdentity(index, new PciAddress(0, 8 + index, 0, 0), model.pciId, null, types, List.of()),
                new PoolGpu.Settings(enabled, pool, enabled ? mode : null, layout),
                enabled ? new Fit(report, model.types, SampleGpus.SLOTS, List.of()) : null,
                fault,
                slots,
                new PoolGpu.Site(numaNode, nearNic, reclaimEnabled, shareable, null),
                false);
    }

    private PoolSlot slot(String name, int number) {
        if (number >= vgpus.size()) {
            Set<String> offered =
                    model.typesIn(mode).stream().map(VgpuType::name).collect(toSet());
            return new PoolSlot(name, null, null, null, null, true, offered, null, null);
        }
        VgpuFixture vgpu = vgpus.get(number);
        return new PoolSlot(
                name,
                new ServedType(fullName(vgpu.type), Tier.reclaimedIf(vgpu.reclaimed != null)),
                vgpu.mark,
                vgpu.exists ? new Vgpu(name, SampleGpus.type(vgpu.type), number, null, null, null) : null,
                vgpu.tenure == null
                        ? null
                        : new PoolSlot.Hold(new Holder("default", "pod-" + name, "vm-" + name), vgpu.tenure),
                true,
                Set.of(),
                vgpu.fault,
                vgpu.reclaimed);
    }

    private VgpuFixture last() {
        return vgpus.get(vgpus.size() - 1);
    }

    private PoolGpuFixture with(Runnable change) {
        change.run();
        return this;
    }
}
