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

    /** {@code Ready} is true while every GPU and slot is as its spec asks. */
    @ApiRecord
    public record Status(
            int gpuCount, Counts vgpus, List<TypeEntry> types, List<GpuEntry> gpus, List<Condition> conditions)
            implements HasConditions {
        public Status {
            types = Absent.asEmpty(types);
            gpus = Absent.asEmpty(gpus);
            conditions = Absent.asEmpty(conditions);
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
     *
     * @param name its SRIOVGPUDevice, if it has one
     */
    @ApiRecord
    public record GpuEntry(
            String address,
            @Nullable String name,
            @Nullable String pciId,
            @Nullable Integer numaNode,
            @Nullable String driver,
            @JsonProperty("interface") @Nullable String hostInterface,
            List<String> supportedTypes,
            List<SlotEntry> slots,
            List<Condition> conditions)
            implements HasConditions {
        public GpuEntry {
            supportedTypes = Absent.asEmpty(supportedTypes);
            slots = Absent.asEmpty(slots);
            conditions = Absent.asEmpty(conditions);
        }

        public Stream<VgpuEntry> vgpus() {
            return slots.stream().flatMap(slot -> Stream.ofNullable(slot.vgpu()));
        }
    }

    /**
     * One slot.
     *
     * @param name its VGPUDevice, if it has one
     */
    @ApiRecord
    public record SlotEntry(
            String address, @Nullable String name, @Nullable VgpuEntry vgpu, List<Condition> conditions)
            implements HasConditions {
        public SlotEntry {
            conditions = Absent.asEmpty(conditions);
        }
    }

    /**
     * A vGPU that exists on the host.
     *
     * @param used also true, with no holder, while only the driver reports a user or the kubelet cannot be asked
     */
    @ApiRecord
    public record VgpuEntry(
            String type,
            String deviceId,
            String resourceName,
            boolean healthy,
            boolean used,
            @Nullable HolderEntry holder) {}

    /** The pod to which the kubelet gave a vGPU, and the VM in it. */
    @ApiRecord
    public record HolderEntry(
            String namespace, String pod, @Nullable String virtualMachine) {}

    /** The cards that the agent last reported; none before its first report. */
    public List<GpuEntry> reportedGpus() {
        return getStatus() == null ? List.of() : getStatus().gpus();
    }
}
