package io.harvesterhci.vgpu.core.pool.model;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.gpu.fit.Fit;
import io.harvesterhci.vgpu.core.gpu.state.DriverReport;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.MigLayout;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A GPU as pools see it: its objects, and its agent's last report.
 *
 * @param name that of its SRIOVGPUDevice
 * @param hardware the GPU without its vGPUs, in the mode that it is in; null while it has no slots
 * @param finding why its agent does not call it ready
 * @param whole it is claimed for passthrough, or not back from that yet
 */
public record PoolGpu(
        String name,
        Host node,
        GpuIdentity identity,
        Settings settings,
        @Nullable Fit hardware,
        @Nullable Finding finding,
        List<PoolSlot> slots,
        Site site,
        boolean whole) {

    /** A GPU has these while it works, between two layouts or two modes. */
    private static final Set<Reason> PASSING = Set.of(
            Reason.MIG_WITHOUT_INSTANCES,
            Reason.CHANGING_LAYOUT,
            Reason.CHANGING_MODE,
            Reason.IN_USE,
            Reason.MODE_BLOCKED,
            Reason.MODE_UNSUPPORTED,
            Reason.MODE_FAILED,
            Reason.LAYOUT_FAILED);

    /**
     * Where the GPU sits, and whether reclaimed VMs may run there.
     *
     * @param servesReclaimed whether its agent serves reclaimed vGPUs at all
     * @param closure null unless a refusal or a fault rules them out
     */
    public record Site(
            int numaNode,
            boolean nearNic,
            boolean servesReclaimed,
            boolean shareable,
            @Nullable Closure closure) {}

    /**
     * A time in which a GPU is not shareable.
     *
     * @param since tells one such time from the next
     */
    public record Closure(Reason reason, String since) {}

    /**
     * The node that a GPU is in.
     *
     * @param outage null unless the node or its agent is down, so that the report is of the past
     */
    public record Host(
            String name,
            Map<String, String> labels,
            NodeRole role,
            @Nullable Obstacle outage) {}

    /**
     * What the GPU's SRIOVGPUDevice and MigConfiguration say.
     *
     * @param pool the one that last had it
     * @param mode null if none is chosen
     * @param layout null unless a MigConfiguration is enabled
     */
    public record Settings(
            boolean enabled,
            @Nullable String pool,
            @Nullable GpuMode mode,
            @Nullable MigLayout layout) {

        public Settings withPool(@Nullable String name) {
            return new Settings(enabled, name, mode, layout);
        }

        public Settings withMode(GpuMode chosen) {
            return new Settings(enabled, pool, chosen, chosen == GpuMode.MIG ? layout : null);
        }

        public Settings withLayout(MigLayout instances) {
            return new Settings(enabled, pool, mode, instances);
        }
    }

    public PoolGpu withSlots(List<PoolSlot> others) {
        return new PoolGpu(name, node, identity, settings, hardware, finding, others, site, whole);
    }

    /** Only for a GPU that has no outage. */
    public DriverReport driver() {
        return requireNonNull(hardware).driver();
    }

    /** Whether it could give a VM the type, now or once it works. */
    public boolean mayServe(ServedType type) {
        return identity.lists(type) || (settings.enabled() && identity.mayList(type));
    }

    public boolean isMissing() {
        return !identity.isKnown() || (finding != null && finding.is(Reason.GPU_MISSING));
    }

    /** pcidevices checks no holders, so on its nodes nothing is taken away. */
    public boolean onlyGrows() {
        return node.role() == NodeRole.COMPANION;
    }

    /** Why no vGPU can be made on it now. */
    public Optional<Finding> outage() {
        if (node.outage() != null) {
            return Optional.of(Reason.GPU_NOT_READY.because(
                    "On " + node.name() + ", " + node.outage().cause() + "."));
        }
        if (finding != null
                && !finding.is(Reason.DISABLED)
                && (hardware == null || !PASSING.contains(finding.reason()))) {
            return Optional.of(finding);
        }
        boolean awaited = hardware == null || !settings.enabled() || (finding != null && finding.is(Reason.DISABLED));
        return awaited ? Optional.of(Reason.ENABLING.because("Enabling the GPU.")) : Optional.empty();
    }
}
