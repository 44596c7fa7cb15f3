package io.harvesterhci.vgpu.core.pool.plan;

import static io.harvesterhci.vgpu.core.common.Reason.ADDS_ONLY;
import static io.harvesterhci.vgpu.core.common.Reason.CHANGING_MODE;
import static io.harvesterhci.vgpu.core.common.Reason.CREATE_FAILED;
import static io.harvesterhci.vgpu.core.common.Reason.DISABLING;
import static io.harvesterhci.vgpu.core.common.Reason.ENABLING;
import static io.harvesterhci.vgpu.core.common.Reason.FATAL_XID;
import static io.harvesterhci.vgpu.core.common.Reason.GPU_MISSING;
import static io.harvesterhci.vgpu.core.common.Reason.GPU_NOT_READY;
import static io.harvesterhci.vgpu.core.common.Reason.IN_USE;
import static io.harvesterhci.vgpu.core.common.Reason.MODE_BLOCKED;
import static io.harvesterhci.vgpu.core.common.Reason.MODE_UNSUPPORTED;
import static io.harvesterhci.vgpu.core.common.Reason.NO_GPUS;
import static io.harvesterhci.vgpu.core.common.Reason.NO_ROOM;
import static io.harvesterhci.vgpu.core.common.Reason.OVERLAP;
import static io.harvesterhci.vgpu.core.common.Reason.READY;
import static io.harvesterhci.vgpu.core.common.Reason.UNKNOWN_TYPE;
import static io.harvesterhci.vgpu.core.gpu.type.GpuMode.MIG;
import static io.harvesterhci.vgpu.core.gpu.type.GpuMode.MIXED_SIZE;
import static io.harvesterhci.vgpu.core.pool.model.PoolSlot.Idleness.A_WHILE;
import static io.harvesterhci.vgpu.core.pool.model.PoolSlot.Idleness.LONG_ENOUGH;
import static io.harvesterhci.vgpu.core.pool.plan.PoolFixture.pool;
import static io.harvesterhci.vgpu.core.pool.plan.PoolGpuFixture.a100;
import static io.harvesterhci.vgpu.core.pool.plan.PoolGpuFixture.a2;
import static io.harvesterhci.vgpu.core.pool.plan.PoolRow.row;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What pools do while no VM waits. Each row has the main pool's reason and every change. */
class PoolPlannerLayoutTest {
    @ParameterizedTest
    @MethodSource
    void takingGpus(PoolRow row) {
        row.checkPool();
    }

    static Stream<PoolRow> takingGpus() {
        return Stream.of(
                row(
                        "a new GPU is enabled",
                        pool().keeps(2, "A2-4Q").on(a2().untouched()),
                        ENABLING,
                        "a joins main",
                        "a enabled",
                        "a goes to EqualSize"),
                row(
                        "another mode waits until the GPU tells its modes",
                        pool().mode(MIXED_SIZE).keeps(2, "A2-4Q").on(a2().untouched()),
                        ENABLING,
                        "a joins main",
                        "a enabled"),
                row(
                        "a GPU of another model is left out",
                        pool().keeps(1, "A2-4Q").on(a2().has("A2-4Q"), a100().untouched()),
                        READY),
                row(
                        "a GPU that is gone is not enabled",
                        pool().keeps(1, "A2-4Q").on(a2().untouched().fault(GPU_MISSING)),
                        NO_GPUS),
                row(
                        "a misspelt model gives no GPU up",
                        pool().keeps(1, "A22-4Q").on(a2().has("A2-4Q")),
                        UNKNOWN_TYPE),
                row(
                        "an unselected GPU loses only the pool's idle vGPUs",
                        pool().onlyGpu(7)
                                .on(a2().has("A2-4Q")
                                        .has("A2-4Q")
                                        .held()
                                        .has("A2-4Q")
                                        .byHand()),
                        NO_GPUS,
                        "a released",
                        "remove a0"),
                row("the higher priority wins", pool().andPool("urgent", 1).on(a2()), OVERLAP, "a joins urgent"),
                row(
                        "which is no fault while a GPU is left",
                        pool().andPool("urgent", 1).onlyGpu(0).on(a2(), a2()),
                        READY,
                        "a joins urgent"),
                row(
                        "among equals the first name wins",
                        pool().andPool("first", 0).onlyGpu(0).on(a2(), a2()),
                        OVERLAP,
                        "a joins first"));
    }

    @ParameterizedTest
    @MethodSource
    void keepingALayout(PoolRow row) {
        row.checkPool();
    }

    static Stream<PoolRow> keepingALayout() {
        return Stream.of(
                row(
                        "what is missing is made",
                        pool().keeps(2, "A2-4Q").on(a2().has("A2-4Q")),
                        ENABLING,
                        "create a1 A2-4Q"),
                row(
                        "and is asked for only once",
                        pool().keeps(1, "A2-4Q").on(a2().has("A2-4Q").notMadeYet()),
                        ENABLING),
                row("a layout in place is ready", pool().keeps(1, "A2-4Q").on(a2().has("A2-4Q")), READY),
                row(
                        "an adopted one makes way for MIG",
                        pool().adopting()
                                .mode(MIG)
                                .keeps(1, "A100-1-5C")
                                .on(a100().has("A100-10C").byHand()),
                        CHANGING_MODE,
                        "a goes to MIG",
                        "remove a0"),
                row(
                        "a vGPU enabled by hand counts",
                        pool().keeps(1, "A2-4Q").on(a2().has("A2-4Q").byHand()),
                        READY),
                row(
                        "and is never removed",
                        pool().keeps(1, "A2-8Q").on(a2().has("A2-4Q").byHand()),
                        NO_ROOM),
                row(
                        "the last slots go first",
                        pool().keeps(1, "A2-4Q").on(a2().has("A2-4Q").has("A2-4Q")),
                        DISABLING,
                        "remove a1"),
                row(
                        "a held vGPU stays in place of an idle one",
                        pool().keeps(1, "A2-4Q")
                                .on(a2().has("A2-4Q").has("A2-4Q").held()),
                        DISABLING,
                        "remove a0"),
                row(
                        "a new size waits for the old to go",
                        pool().keeps(1, "A2-8Q").on(a2().has("A2-4Q")),
                        ENABLING,
                        "remove a0"),
                row(
                        "and for its VM to stop",
                        pool().keeps(1, "A2-8Q").on(a2().has("A2-4Q").held().has("A2-4Q")),
                        IN_USE,
                        "remove a1"),
                row(
                        "and for a pod that has the node",
                        pool().keeps(1, "A2-8Q").on(a2().has("A2-4Q")).podBoundTo("node1", "A2-4Q"),
                        ENABLING));
    }

    @ParameterizedTest
    @MethodSource
    void aLayoutThatCannotBeHad(PoolRow row) {
        row.checkPool();
    }

    static Stream<PoolRow> aLayoutThatCannotBeHad() {
        return Stream.of(
                row("an unknown type costs nothing", pool().keeps(1, "A2-3Q").on(a2().has("A2-4Q")), UNKNOWN_TYPE),
                row(
                        "nor does a resource's name",
                        pool().keeps(1, "A2-4Q-reclaimed").on(a2().has("A2-4Q")),
                        UNKNOWN_TYPE),
                row("nor a layout that is too large", pool().keeps(3, "A2-8Q").on(a2().has("A2-4Q")), NO_ROOM),
                row(
                        "a failed GPU is left as it is",
                        pool().keeps(1, "A2-8Q").on(a2().has("A2-4Q").fault(FATAL_XID)),
                        FATAL_XID),
                row(
                        "so is one whose agent is down",
                        pool().keeps(1, "A2-8Q").on(a2().has("A2-4Q").agentDown()),
                        GPU_NOT_READY),
                row(
                        "a slot's fault is the pool's",
                        pool().keeps(1, "A2-4Q").on(a2().has("A2-4Q").creationFailed()),
                        CREATE_FAILED),
                row(
                        "beside pcidevices vGPUs are added",
                        pool().keeps(1, "A2-4Q").on(a2().companion()),
                        ENABLING,
                        "create a0 A2-4Q"),
                row(
                        "but never removed",
                        pool().keeps(1, "A2-8Q").on(a2().companion().has("A2-4Q")),
                        ADDS_ONLY));
    }

    @ParameterizedTest
    @MethodSource
    void modes(PoolRow row) {
        row.checkPool();
    }

    static Stream<PoolRow> modes() {
        return Stream.of(
                row(
                        "idle vGPUs go for a new mode",
                        pool().mode(MIXED_SIZE).keeps(1, "A2-4Q").on(a2().has("A2-4Q")),
                        CHANGING_MODE,
                        "a goes to MixedSize",
                        "remove a0"),
                row(
                        "held ones are waited for",
                        pool().mode(MIXED_SIZE)
                                .keeps(1, "A2-4Q")
                                .on(a2().has("A2-4Q").held()),
                        IN_USE,
                        "a goes to MixedSize"),
                row(
                        "one enabled by hand blocks MIG",
                        pool().mode(MIG)
                                .keeps(1, "A100-1-5C")
                                .on(a100().has("A100-10C").byHand()),
                        MODE_BLOCKED),
                row(
                        "a mode that the GPU lacks costs nothing",
                        pool().mode(MIG).keeps(1, "A2-4Q").on(a2().has("A2-4Q")),
                        MODE_UNSUPPORTED),
                row(
                        "no mode is changed beside pcidevices",
                        pool().mode(MIXED_SIZE).on(a2().companion()),
                        ADDS_ONLY),
                row(
                        "mixed sizes are made in the order that fits",
                        pool().mode(MIXED_SIZE)
                                .keeps(1, "A2-4Q")
                                .keeps(1, "A2-8Q")
                                .on(a2().inMode(MIXED_SIZE)),
                        ENABLING,
                        "create a0 A2-8Q",
                        "create a1 A2-4Q"),
                row(
                        "GPU instances come first",
                        pool().mode(MIG).keeps(2, "A100-3-20C").on(a100().inMig()),
                        ENABLING,
                        "a gets 2 x 3g.20gb"),
                row(
                        "and then their vGPUs",
                        pool().mode(MIG).keeps(1, "A100-3-20C").on(a100().inMig("3g.20gb")),
                        ENABLING,
                        "create a0 A100-3-20C"),
                row(
                        "an empty GPU gets one instance",
                        pool().mode(MIG).onDemand("A100-1-5C").on(a100().inMig()),
                        READY,
                        "a gets 1 x 1g.5gb"));
    }

    @ParameterizedTest
    @MethodSource
    void vgpusThatNoVmWaitsFor(PoolRow row) {
        row.checkPool();
    }

    static Stream<PoolRow> vgpusThatNoVmWaitsFor() {
        return Stream.of(
                row("none is made on demand", pool().onDemand("A2-4Q").on(a2()), READY),
                row(
                        "one that was stays for a while",
                        pool().onDemand("A2-4Q").on(a2().has("A2-4Q").madeFor("gone", A_WHILE)),
                        READY),
                row(
                        "and then goes",
                        pool().onDemand("A2-4Q").on(a2().has("A2-4Q").madeFor("gone", LONG_ENOUGH)),
                        READY,
                        "remove a0"),
                row(
                        "one left from a layout goes at once",
                        pool().onDemand("A2-4Q").on(a2().has("A2-4Q")),
                        READY,
                        "remove a0"),
                row(
                        "one is kept warm where VMs need that",
                        pool().onDemand("A2-4Q").on(a2(), a2()).keepingWarm(),
                        READY,
                        "create a0 A2-4Q for warm"),
                row(
                        "and the last one then stays",
                        pool().onDemand("A2-4Q")
                                .on(a2().has("A2-4Q").madeFor("gone", LONG_ENOUGH))
                                .keepingWarm(),
                        READY),
                row(
                        "reclaimed ones fill the room that is left",
                        pool().keeps(1, "A2-8Q").keepsReclaimed(2, "A2-8Q").on(a2().has("A2-8Q")),
                        ENABLING,
                        "create a1 A2-8Q-reclaimed"),
                row(
                        "but not while reclaiming is off",
                        pool().keepsReclaimed(2, "A2-8Q").on(a2().reclaimOff()),
                        READY),
                row(
                        "they yield to the layout",
                        pool().keeps(1, "A2-16Q").keepsReclaimed(1, "A2-8Q").on(a2().hasReclaimed("A2-8Q")),
                        ENABLING,
                        "remove a0"));
    }
}
