package io.harvesterhci.vgpu.api;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.DATE;
import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.INTEGER;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import io.harvesterhci.vgpu.api.schema.SchemaKeywords;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one node has, as its agent sees it. It is named after the node, and has no spec. */
@Group("vgpu.harvesterhci.io")
@Version("v1alpha1")
@Plural("vgpunodes")
@JsonClassDescription("The NVIDIA GPUs and vGPUs of the node of this name. Only its agent writes it.")
@AdditionalPrinterColumn(name = "GPUs", jsonPath = ".status.gpuCount", type = INTEGER)
@AdditionalPrinterColumn(name = "vGPUs", jsonPath = ".status.vgpus.total", type = INTEGER)
@AdditionalPrinterColumn(name = "Used", jsonPath = ".status.vgpus.used", type = INTEGER)
@AdditionalPrinterColumn(name = "Free", jsonPath = ".status.vgpus.free", type = INTEGER)
@AdditionalPrinterColumn(name = "Ready", jsonPath = HasConditions.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = HasConditions.READY_REASON)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Role", jsonPath = ".status.role")
@AdditionalPrinterColumn(name = "Message", jsonPath = HasConditions.READY_MESSAGE, priority = 1)
public final class VGPUNode extends CustomResource<Void, VGPUNode.Status> {
    /** In {@code features}: the agent reports RDMA NICs, and advises the kubelet on which vGPUs to pick. */
    public static final String TOPOLOGY = "Topology";

    /** In {@code features}: the agent serves reclaimed vGPUs. */
    public static final String RECLAIM = "Reclaim";

    /** In {@code features}: the agent serves PCI, USB and NIC passthrough while it is the Owner. */
    public static final String PASSTHROUGH = "Passthrough";

    /** {@code Ready} is true while every device and slot is as its spec asks. The losses are listed oldest first. */
    @ApiRecord
    public record Status(
            int gpuCount,
            Counts vgpus,

            @JsonPropertyDescription("The vGPUs that exist, by type.") @OrEmpty
            List<TypeEntry> types,

            @JsonPropertyDescription("Every NVIDIA GPU, usable or not, in address order.") @OrEmpty
            List<GpuEntry> gpus,

            @OrEmpty List<Condition> conditions,

            @JsonPropertyDescription("Owner, or Companion while Harvester's own controller writes the node's hardware.")
            @Nullable
            String role,

            @JsonPropertyDescription("On a Companion node, what that controller will get wrong.") @OrEmpty
            List<String> warnings,

            @JsonPropertyDescription("Of Topology, Reclaim and Passthrough, those that the agent has on.") @OrEmpty
            List<String> features,

            @JsonPropertyDescription("That of the loaded nvidia module.") @Nullable
            String driverVersion,

            @JsonPropertyDescription("Every physical function that has RDMA, in address order.") @OrEmpty
            List<NicEntry> nics,

            @JsonPropertyDescription("Each NUMA node's part of the resources that the add-on gives the Node.") @OrEmpty
            List<NumaAmounts> numaNodes,

            @JsonPropertyDescription("The boot of the node that this report describes.") @Nullable
            String bootId,

            @JsonPropertyDescription("The latest vGPUs that vanished, or whose GPU failed, while a pod held them.")
            @OrEmpty
            List<LossEntry> losses,

            @JsonPropertyDescription("What is wrong on the node and belongs to no GPU.") @OrEmpty
            List<ProblemEntry> problems,

            @JsonPropertyDescription(
                    "On an Owner node, the devices that are claimed or protected, and the NICs with VFs.")
            @OrEmpty
            List<DeviceEntry> devices)
            implements HasConditions {

        public Status with(List<Condition> newConditions, List<NumaAmounts> amounts, List<ProblemEntry> others) {
            return new Status(
                    gpuCount,
                    vgpus,
                    types,
                    gpus,
                    newConditions,
                    role,
                    warnings,
                    features,
                    driverVersion,
                    nics,
                    amounts,
                    bootId,
                    losses,
                    others,
                    devices);
        }
    }

    /** Something that is wrong with a node or with one of its objects. */
    @ApiRecord
    public record ProblemEntry(String subject, String reason, String message) {}

    /** A vGPU that vanished, or whose GPU failed, while a pod held it. */
    @ApiRecord
    public record LossEntry(
            @Required @SchemaKeywords("format: date-time") String time,
            @Required String slot,
            @Required HolderEntry holder,
            @Required String reason,
            @Required String message) {}

    /** One NUMA node's part of the resources that the Node gets from us. */
    @ApiRecord
    public record NumaAmounts(
            int numaNode,

            @SchemaKeywords(SchemaKeywords.INT64_VALUES) @OrEmpty
            SortedMap<String, Long> capacity,

            @SchemaKeywords(SchemaKeywords.INT64_VALUES) @OrEmpty
            SortedMap<String, Long> allocatable) {}

    /** A vGPU that is idle but unhealthy counts in the total alone. */
    @ApiRecord
    public record Counts(
            int total,
            int used,

            @JsonPropertyDescription("Healthy and not used.")
            int free) {}

    /** The vGPUs of one type. */
    @ApiRecord
    public record TypeEntry(
            String type,

            @JsonPropertyDescription("The deviceName by which a VM asks for this type.")
            String resourceName,

            Counts vgpus,
            @OrEmpty List<NumaEntry> numaNodes) {}

    /** The vGPUs of one type on one NUMA node. */
    @ApiRecord
    public record NumaEntry(int numaNode, Counts vgpus) {}

    /** One NVIDIA GPU. It has {@code sharing} if its agent serves reclaimed vGPUs, and it is enabled or has some. */
    @ApiRecord
    public record GpuEntry(
            @Required String address,

            @JsonPropertyDescription("Its SRIOVGPUDevice.") @Nullable
            String name,

            @Nullable String pciId,
            @Nullable Integer numaNode,

            @JsonPropertyDescription("The kernel driver that is bound to it.") @Nullable
            String driver,

            @JsonPropertyDescription("mdev-vf, mdev-pf or vendor-vfio.") @JsonProperty("interface") @Nullable
            String hostInterface,

            @JsonPropertyDescription("EqualSize, MixedSize or MIG. Known while it is enabled.") @Nullable
            String mode,

            @JsonPropertyDescription("The code of that problem.") @Nullable
            String reason,

            @JsonPropertyDescription("What stands between it and one more vGPU.") @Nullable
            String problem,

            @JsonPropertyDescription("The types that the GPU takes when it is empty. Known while it is enabled.")
            @OrEmpty
            List<String> supportedTypes,

            @JsonPropertyDescription("How many more of each type fit, if nothing else is added.") @OrEmpty
            List<RoomEntry> creatable,

            @JsonPropertyDescription("The errors that the driver has logged for it since the driver was loaded.")
            @OrEmpty
            List<XidEntry> xids,

            @JsonPropertyDescription("Its GPU instances, and the condition of its MigConfiguration.") @Nullable
            MigEntry mig,

            @OrEmpty List<SlotEntry> slots,
            @OrEmpty List<Condition> conditions,

            @JsonPropertyDescription("What the driver says of the GPU's sizes, from which follows what fits.") @Nullable
            Geometry geometry,

            @Nullable String subsystemId,

            @JsonPropertyDescription("What it is. Absent if it is missing, passed through, or cannot have vGPUs.")
            @Nullable
            ProductEntry card,

            @JsonPropertyDescription("The addresses of the healthy RDMA NICs on its NUMA node, the nearest first.")
            @OrEmpty
            List<String> nics,

            @JsonPropertyDescription("Whether reclaimed VMs may run on it.") @Nullable
            SharingEntry sharing)
            implements HasConditions {

        public GpuEntry withNics(List<String> nearest) {
            return new GpuEntry(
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
                    geometry,
                    subsystemId,
                    card,
                    nearest,
                    sharing);
        }

        public Stream<VgpuEntry> vgpus() {
            return slots.stream().flatMap(slot -> Stream.ofNullable(slot.vgpu()));
        }
    }

    /** What a GPU is, and whether it works. */
    @ApiRecord
    public record ProductEntry(
            @Nullable String product,

            @JsonPropertyDescription("That of its largest type.") @Nullable
            Integer framebufferMib,

            boolean migCapable,
            boolean healthy) {}

    /** Whether reclaimed VMs may run on a GPU. A mere doubt does not set {@code closedSince}; a break resets it. */
    @ApiRecord
    public record SharingEntry(
            boolean shareable,
            @Required String reason,
            @Required String message,

            @JsonPropertyDescription("Since when a refusal or a fault has closed it.") @Nullable
            String closedSince) {}

    /** How many more of a type fit on a GPU, if nothing else is added. */
    @ApiRecord
    public record RoomEntry(String type, int count) {}

    /** How often the driver has logged an error. The GPU's last fatal one keeps its stamp and text here. */
    @ApiRecord
    public record XidEntry(
            int code,
            int count,
            @Nullable String stamp,
            @Nullable String text) {}

    /** A GPU's MIG instances, and the condition of its MigConfiguration. */
    @ApiRecord
    public record MigEntry(
            @OrEmpty List<InstanceEntry> instances, @OrEmpty List<Condition> conditions) implements HasConditions {}

    /** A GPU instance, and the memory slices that it takes. */
    @ApiRecord
    public record InstanceEntry(
            int id,
            @Nullable String profile,

            @JsonPropertyDescription("Its first memory slice.")
            int start,

            @JsonPropertyDescription("The memory slices that it takes.")
            int size) {}

    /** One slot. One that has a number has the GPU's own address. */
    @ApiRecord
    public record SlotEntry(
            @Required String address,

            @JsonPropertyDescription("On a GPU whose vGPUs sit on the GPU itself.") @Nullable
            Integer number,

            @JsonPropertyDescription("Its VGPUDevice.") @Nullable
            String name,

            @Nullable VgpuEntry vgpu,
            @OrEmpty List<Condition> conditions)
            implements HasConditions {}

    /** A vGPU that exists on the host. It may be used and have no holder, as when only the driver reports a use. */
    @ApiRecord
    public record VgpuEntry(
            @Required String type,
            @Required String deviceId,
            @Required String resourceName,
            boolean healthy,

            @JsonPropertyDescription("Also true while the kubelet cannot be asked.")
            boolean used,

            @JsonPropertyDescription("Whom the kubelet gave it to.") @Nullable
            HolderEntry holder,

            @Nullable Integer iommuGroup,

            @JsonPropertyDescription("Where it starts in MixedSize mode.") @Nullable
            Integer placement,

            @JsonPropertyDescription("The id of its GPU instance.") @Nullable
            Integer instance,

            @JsonPropertyDescription("It is idle and about to be removed.")
            boolean leaving,

            boolean reclaimed,

            @JsonPropertyDescription("It is reclaimed, and no new VM may have it now.")
            boolean closed) {

        /** Whether it counts in the node's allocatable. */
        public boolean inService() {
            return healthy && !closed;
        }
    }

    /** The pod to which the kubelet gave a vGPU, and the VM in it. */
    @ApiRecord
    public record HolderEntry(
            String namespace, String pod, @Nullable String virtualMachine) {}

    /** Whether the agent last reported that it has this feature on. One of an earlier release reports none. */
    public boolean hasFeature(String feature) {
        return getStatus() != null && getStatus().features().contains(feature);
    }

    public Optional<GpuEntry> reportedGpu(String address) {
        return reportedGpus().stream()
                .filter(gpu -> gpu.address().equals(address))
                .findFirst();
    }

    /** The passthrough devices that the agent last reported; none before its first report. */
    public List<DeviceEntry> reportedDevices() {
        return getStatus() == null ? List.of() : getStatus().devices();
    }

    /** The GPUs that the agent last reported; none before its first report. */
    public List<GpuEntry> reportedGpus() {
        return getStatus() == null ? List.of() : getStatus().gpus();
    }
}
