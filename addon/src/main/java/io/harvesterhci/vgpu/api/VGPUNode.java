package io.harvesterhci.vgpu.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one node has, as its agent sees it. It is named after the node, and has no spec. */
@Group("vgpu.harvesterhci.io")
@Version("v1alpha1")
@Plural("vgpunodes")
public final class VGPUNode extends CustomResource<Void, VGPUNode.Status> {
    private static final long serialVersionUID = 1L;

    /**
     * {@code Ready} is true while every GPU and slot is as its spec asks.
     *
     * @param role {@code Owner} or {@code Companion}
     * @param warnings on a companion's node, what Harvester's own controller will get wrong
     */
    @ApiRecord
    public record Status(
            int gpuCount,
            Counts vgpus,
            List<TypeEntry> types,
            List<GpuEntry> gpus,
            List<Condition> conditions,
            @Nullable String role,
            List<String> warnings)
            implements HasConditions {
        public Status {
            types = Absent.asEmpty(types);
            gpus = Absent.asEmpty(gpus);
            conditions = Absent.asEmpty(conditions);
            warnings = Absent.asEmpty(warnings);
        }

        public Status(
                int gpuCount, Counts vgpus, List<TypeEntry> types, List<GpuEntry> gpus, List<Condition> conditions) {
            this(gpuCount, vgpus, types, gpus, conditions, null, List.of());
        }
    }

    /** A vGPU that is idle but unhealthy counts in the total alone. */
    @ApiRecord
    public record Counts(int total, int used, int free) {}

    /** The vGPUs of one type. */
    @ApiRecord
    public record TypeEntry(String type, String resourceName, Counts vgpus, List<NumaEntry> numaNodes) {
        public TypeEntry {
            numaNodes = Absent.asEmpty(numaNodes);
        }
    }

    /** The vGPUs of one type on one NUMA node. */
    @ApiRecord
    public record NumaEntry(int numaNode, Counts vgpus) {}

    /**
     * One NVIDIA card, usable or not.
     * @param name its SRIOVGPUDevice, if it has one
     * @param mode as the driver reports it, which is asked only while the card is enabled
     * @param problem the first thing that stands between the card and one more vGPU, with {@code reason} as its code
     */
    @ApiRecord
    public record GpuEntry(
            String address,
            @Nullable String name,
            @Nullable String pciId,
            @Nullable Integer numaNode,
            @Nullable String driver,
            @JsonProperty("interface") @Nullable String hostInterface,
            @Nullable String mode,
            @Nullable String reason,
            @Nullable String problem,
            List<String> supportedTypes,
            List<RoomEntry> creatable,
            List<XidEntry> xids,
            @Nullable MigEntry mig,
            List<SlotEntry> slots,
            List<Condition> conditions,
            @Nullable Geometry geometry,
            @Nullable String subsystemId)
            implements HasConditions {
        public GpuEntry {
            supportedTypes = Absent.asEmpty(supportedTypes);
            creatable = Absent.asEmpty(creatable);
            xids = Absent.asEmpty(xids);
            slots = Absent.asEmpty(slots);
            conditions = Absent.asEmpty(conditions);
        }

        public GpuEntry(
                String address,
                @Nullable String name,
                @Nullable String pciId,
                @Nullable Integer numaNode,
                @Nullable String driver,
                @Nullable String hostInterface,
                @Nullable String mode,
                @Nullable String reason,
                @Nullable String problem,
                List<String> supportedTypes,
                List<RoomEntry> creatable,
                List<XidEntry> xids,
                @Nullable MigEntry mig,
                List<SlotEntry> slots,
                List<Condition> conditions) {
            this(
                    address,
                    name,
                    pciId,
                    numaNode,
                    driver,
                    hostInterface,
                    mode,
                    reason,
                    problem,
                    supportedTypes,
                    creatable,
                    xids,
                    mig,
                    slots,
                    conditions,
                    null,
                    null);
        }

        public Stream<VgpuEntry> vgpus() {
            return slots.stream().flatMap(slot -> Stream.ofNullable(slot.vgpu()));
        }
    }

    /** How many more of a type fit on a card, if nothing else is added. */
    @ApiRecord
    public record RoomEntry(String type, int count) {}

    /** How often the driver has logged an error for a card. */
    @ApiRecord
    public record XidEntry(int code, int count) {}

    /** A card's GPU instances, and the condition of its MigConfiguration. */
    @ApiRecord
    public record MigEntry(List<InstanceEntry> instances, List<Condition> conditions) implements HasConditions {
        public MigEntry {
            instances = Absent.asEmpty(instances);
            conditions = Absent.asEmpty(conditions);
        }
    }

    /** A GPU instance, and the memory slices that it takes. */
    @ApiRecord
    public record InstanceEntry(int id, @Nullable String profile, int start, int size) {}

    /**
     * One slot.
     *
     * @param number on a card whose vGPUs sit on the card itself; the address is then the card's
     * @param name its VGPUDevice, if it has one
     */
    @ApiRecord
    public record SlotEntry(
            String address,
            @Nullable Integer number,
            @Nullable String name,
            @Nullable VgpuEntry vgpu,
            List<Condition> conditions)
            implements HasConditions {
        public SlotEntry {
            conditions = Absent.asEmpty(conditions);
        }
    }

    /**
     * A vGPU that exists on the host.
     *
     * @param used also true, with no holder, while only the driver reports a user or the kubelet cannot be asked
     * @param instance the id of its GPU instance under MIG, if the driver says
     * @param leaving it is idle and about to be removed
     */
    @ApiRecord
    public record VgpuEntry(
            String type,
            String deviceId,
            String resourceName,
            boolean healthy,
            boolean used,
            @Nullable HolderEntry holder,
            @Nullable Integer iommuGroup,
            @Nullable Integer placement,
            @Nullable Integer instance,
            boolean leaving) {
        public VgpuEntry(
                String type,
                String deviceId,
                String resourceName,
                boolean healthy,
                boolean used,
                @Nullable HolderEntry holder) {
            this(type, deviceId, resourceName, healthy, used, holder, null, null, null, false);
        }
    }

    /** The pod to which the kubelet gave a vGPU, and the VM in it. */
    @ApiRecord
    public record HolderEntry(
            String namespace, String pod, @Nullable String virtualMachine) {}

    /** The cards that the agent last reported; none before its first report. */
    public List<GpuEntry> reportedGpus() {
        return getStatus() == null ? List.of() : getStatus().gpus();
    }
}
