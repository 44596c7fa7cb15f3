package io.harvesterhci.vgpu.api;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.DATE;
import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.INTEGER;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import io.harvesterhci.vgpu.api.schema.SchemaKeywords;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which GPUs get which vGPUs: a fixed layout, types that are made when a VM asks, or both. */
@Group("vgpu.harvesterhci.io")
@Version("v1alpha1")
@Plural("vgpupools")
@JsonClassDescription("Which GPUs get which vGPUs, as a fixed layout, on demand, or both.")
@ValidationRule(
        value = "size(self.metadata.name) <= 63",
        message = "A pool's name is also a label value, and so has 63 characters at most.")
@SchemaKeywords("required: [spec]")
@AdditionalPrinterColumn(name = "Mode", jsonPath = ".spec.mode")
@AdditionalPrinterColumn(name = "GPUs", jsonPath = ".status.gpuCount", type = INTEGER)
@AdditionalPrinterColumn(name = "vGPUs", jsonPath = ".status.vgpus.total", type = INTEGER)
@AdditionalPrinterColumn(name = "Used", jsonPath = ".status.vgpus.used", type = INTEGER)
@AdditionalPrinterColumn(name = "Free", jsonPath = ".status.vgpus.free", type = INTEGER)
@AdditionalPrinterColumn(name = "Waiting", jsonPath = ".status.vgpus.waiting", type = INTEGER)
@AdditionalPrinterColumn(name = "Ready", jsonPath = HasConditions.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = HasConditions.READY_REASON)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = HasConditions.READY_MESSAGE, priority = 1)
public final class VGPUPool extends CustomResource<VGPUPool.Spec, VGPUPool.Status> {
    /** The schema has checked the form of each field, and nothing has checked that the GPUs can follow it. */
    @ApiRecord
    public record Spec(
            @JsonPropertyDescription("Selects nodes by their labels. Without it, all.") @Nullable
            NodeSelector nodeSelector,

            @JsonPropertyDescription(
                    "Narrows the GPUs of those nodes. A GPU must match some item of each list that has any.")
            @Nullable
            GpuSelector gpuSelector,

            @JsonPropertyDescription("Of two pools that select a GPU, the higher gets it, and then the first by name.")
            @Min(-1_000_000)
            @Max(1_000_000)
            @Nullable
            Integer priority,

            @Default("EqualSize") @SchemaKeywords("enum: [EqualSize, MixedSize, MIG]") @Nullable
            String mode,

            @JsonPropertyDescription("Kept on every selected GPU of the type's model.")
            @Size(max = 64)
            @SchemaKeywords(SchemaKeywords.KEYED_BY_TYPE)
            @OrEmpty
            List<Fixed> vgpus,

            @Nullable OnDemand onDemand,

            @JsonPropertyDescription(
                    "Reclaimed vGPUs, offered as RESOURCE-reclaimed to VMs that may be stopped at any time.")
            @Nullable
            ReclaimedVgpus reclaimed,

            @JsonPropertyDescription("What becomes of vGPUs on its GPUs that no pool enabled. Adopt makes them the"
                    + " pool's, so that surplus ones go once idle. Keep leaves them. So does Report, the"
                    + " default, which also names them.")
            @SchemaKeywords("enum: [Report, Adopt, Keep]")
            @Nullable
            String otherVgpus) {
        public Spec adopting() {
            return new Spec(nodeSelector, gpuSelector, priority, mode, vgpus, onDemand, reclaimed, "Adopt");
        }
    }

    /** The vGPUs for reclaimed VMs, which have them for as long as regular VMs do not need the room. */
    @ApiRecord
    public record ReclaimedVgpus(
            @JsonPropertyDescription(
                    "Kept on every selected GPU of the type's model, as far as regular vGPUs leave room.")
            @Size(max = 64)
            @SchemaKeywords(SchemaKeywords.KEYED_BY_TYPE)
            @OrEmpty
            List<Fixed> vgpus,

            @Nullable OnDemand onDemand) {}

    /** A Kubernetes label selector. */
    @ApiRecord
    public record NodeSelector(
            @Size(max = 64) @OrEmpty Map<String, @Size(max = 63) String> matchLabels,
            @Size(max = 64) @OrEmpty List<Expression> matchExpressions) {}

    /** One requirement of a label selector. */
    @ApiRecord
    @ValidationRule(
            value = "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
            message = "In and NotIn need values, and Exists and DoesNotExist take none.")
    public record Expression(
            @Required @Size(min = 1, max = 317) String key,

            @Required @SchemaKeywords("enum: [In, NotIn, Exists, DoesNotExist]")
            String operator,

            @Size(max = 1024) @OrEmpty List<@Size(max = 63) String> values) {}

    /** A GPU must match some item of each list that has any. */
    @ApiRecord
    public record GpuSelector(
            @JsonPropertyDescription("As in the names of their types, such as L40S or A100D.") @Size(max = 64) @OrEmpty
            List<@Size(min = 1, max = 100) @Pattern("\\S") String> models,

            @JsonPropertyDescription("Such as 10de:26b9, or with the subsystem 10de:26b9:10de:1851.")
            @Size(max = 256)
            @OrEmpty
            List<@Pattern("^[0-9a-fA-F]{4}:[0-9a-fA-F]{4}(:[0-9a-fA-F]{4}:[0-9a-fA-F]{4})?$") String> pciIds,

            @JsonPropertyDescription("Such as 0000:08:00.0.") @Size(max = 256) @OrEmpty
            List<@Pattern("^[0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[01][0-9a-fA-F]\\.[0-7]$") String> addresses,

            @JsonPropertyDescription("Among all of a node's NVIDIA GPUs, in address order and from 0.")
            @Size(max = 256)
            @OrEmpty
            List<@Min(0) @Max(255) Integer> indexes) {}

    /** So many vGPUs of a type on each GPU. */
    @ApiRecord
    public record Fixed(
            @Required @Size(min = 1, max = 100) @Pattern("\\S")
            String type,

            @Required @Min(0) @Max(100) int count) {}

    /** The types that are made for waiting VMs, and how long they may then be idle. */
    @ApiRecord
    public record OnDemand(
            @JsonPropertyDescription("Made when a VM asks for one and none is free.") @Required @Size(max = 64) @OrEmpty
            List<@Size(min = 1, max = 100) @Pattern("\\S") String> types,

            @JsonPropertyDescription("How long such a vGPU may be idle, such as 0s, 90s, 10m, 1h30m or 2d.")
            @Default("10m")
            @Pattern("^([0-9]{1,5}[dhms]){1,4}$")
            @Nullable
            String releaseAfter) {}

    /**
     * {@code Ready} is true while each of its GPUs has its layout, and VMs can ask for its on-demand types.
     *
     * @param vgpus on its GPUs, whoever enabled them
     */
    @ApiRecord
    public record Status(
            @SchemaKeywords("format: int64") long observedGeneration,
            int gpuCount,
            int readyGpuCount,
            @SchemaFrom(type = CountsSchema.class) VGPUCapacity.Counts vgpus,
            @OrEmpty List<TypeEntry> types,

            @JsonPropertyDescription("The first 50 GPUs that are not as the pool asks, or that another pool has.")
            @OrEmpty
            List<Problem> problems,

            @JsonPropertyDescription("The first 50 VMs that hold up a change.") @OrEmpty
            List<String> waitingFor,

            @OrEmpty List<String> warnings,
            @OrEmpty List<Condition> conditions)
            implements HasConditions {}

    /** One of its types, over all of its GPUs. */
    @ApiRecord
    public record TypeEntry(
            String type,

            @JsonPropertyDescription("The deviceName by which a VM asks for this type.")
            String resourceName,

            @JsonPropertyDescription("How many the layout asks for, over all GPUs.")
            int fixed,

            boolean onDemand,
            @SchemaFrom(type = CountsSchema.class) VGPUCapacity.Counts vgpus) {}

    /** How the CRD describes a pool's counts, which differs from those of one type. */
    private record CountsSchema(
            int total,
            int used,
            int free,

            @JsonPropertyDescription("Over several types, the most of any one.")
            int creatable,

            int waiting) {}

    /** What stands between a GPU and its layout. */
    @ApiRecord
    public record Problem(String gpu, String reason, String message) {}

    @Override
    protected Spec initSpec() {
        return new Spec(null, null, null, null, List.of(), null, null, null);
    }
}
