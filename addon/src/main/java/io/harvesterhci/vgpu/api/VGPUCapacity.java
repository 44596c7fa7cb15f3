package io.harvesterhci.vgpu.api;

import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the cluster has of one vGPU type, and who wants it. The manager writes it, and it has no spec. */
@Group("vgpu.harvesterhci.io")
@Version("v1alpha1")
@Plural("vgpucapacities")
public final class VGPUCapacity extends CustomResource<Void, VGPUCapacity.Status> {
    private static final long serialVersionUID = 1L;

    /**
     * The two lists of VMs are cut short on a large cluster, and the counts are not.
     *
     * @param pools those that make the type on demand
     * @param onDemand how many more of the creatable ones they would make for VMs
     */
    @ApiRecord
    public record Status(
            String type,
            String resourceName,
            Counts vgpus,
            List<String> pools,
            List<NodeEntry> nodes,
            List<String> holders,
            List<Waiter> waiting,
            int onDemand) {
        public Status {
            pools = Absent.asEmpty(pools);
            nodes = Absent.asEmpty(nodes);
            holders = Absent.asEmpty(holders);
            waiting = Absent.asEmpty(waiting);
        }
    }

    /**
     * Numbers of vGPUs.
     *
     * @param free those that a new VM could get now
     * @param creatable how many more fit, if nothing else is added
     * @param waiting those that VMs ask for and have not got
     */
    @ApiRecord
    public record Counts(int total, int used, int free, int creatable, int waiting) {
        public static final Counts NONE = new Counts(0, 0, 0, 0, 0);

        public Counts plus(Counts other) {
            return new Counts(
                    total + other.total,
                    used + other.used,
                    free + other.free,
                    creatable + other.creatable,
                    waiting + other.waiting);
        }
    }

    /** One node's share. A VM waits on a node once its vGPU is due there. */
    @ApiRecord
    public record NodeEntry(String node, Counts vgpus) {}

    /**
     * A VM that has not got its vGPUs, and why.
     *
     * @param reason the code of a {@code WaitReason}
     */
    @ApiRecord
    public record Waiter(
            String namespace,
            String name,
            int count,
            @Nullable String node,
            String message,
            @Nullable String reason,
            @Nullable String nextStep) {}
}
