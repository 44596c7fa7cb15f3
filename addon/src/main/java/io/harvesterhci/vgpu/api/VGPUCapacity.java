package io.harvesterhci.vgpu.api;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.INTEGER;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the cluster has of one vGPU type, and who wants it. The manager writes it, and it has no spec. */
@Group("vgpu.harvesterhci.io")
@Version("v1alpha1")
@Plural("vgpucapacities")
@JsonClassDescription("What the cluster has of one vGPU type, and who wants it. Only the manager writes it.")
@AdditionalPrinterColumn(name = "Type", jsonPath = ".status.type")
@AdditionalPrinterColumn(name = "Total", jsonPath = ".status.vgpus.total", type = INTEGER)
@AdditionalPrinterColumn(name = "Used", jsonPath = ".status.vgpus.used", type = INTEGER)
@AdditionalPrinterColumn(name = "Free", jsonPath = ".status.vgpus.free", type = INTEGER)
@AdditionalPrinterColumn(name = "Creatable", jsonPath = ".status.vgpus.creatable", type = INTEGER)
@AdditionalPrinterColumn(name = "Waiting", jsonPath = ".status.vgpus.waiting", type = INTEGER)
@AdditionalPrinterColumn(name = "Resource", jsonPath = ".status.resourceName", priority = 1)
@AdditionalPrinterColumn(name = "On demand", jsonPath = ".status.pools", priority = 1)
public final class VGPUCapacity extends CustomResource<Void, VGPUCapacity.Status> {
    /** The two lists of VMs are cut short on a large cluster, and the counts are not. */
    @ApiRecord
    public record Status(
            String type,

            @JsonPropertyDescription("The deviceName by which a VM asks for this type.")
            String resourceName,

            Counts vgpus,

            @JsonPropertyDescription("Those that make this type on demand.") @OrEmpty
            List<String> pools,

            @OrEmpty List<NodeEntry> nodes,

            @JsonPropertyDescription("The first 200.") @OrEmpty
            List<String> holders,

            @JsonPropertyDescription("The first 200 VMs, in the order in which they are served.") @OrEmpty
            List<Waiter> waiting,

            @JsonPropertyDescription("How many more the pools would make for VMs.")
            int onDemand) {}

    /** Numbers of vGPUs. */
    @ApiRecord
    public record Counts(
            int total,
            int used,

            @JsonPropertyDescription("Those that a new VM could get now.")
            int free,

            @JsonPropertyDescription("How many more fit, if nothing else is added.")
            int creatable,

            @JsonPropertyDescription("Those that VMs ask for and have not got.")
            int waiting) {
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

    /** A VM that has not got its vGPUs, and why. */
    @ApiRecord
    public record Waiter(
            String namespace,
            String name,
            int count,

            @JsonPropertyDescription("Where its vGPUs are due.") @Nullable
            String node,

            String message,

            @JsonPropertyDescription("A code for the cause, such as NodeCordoned.") @Nullable
            String reason,

            @Nullable String nextStep) {}
}
