package io.harvesterhci.vgpu.api;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.BOOLEAN;
import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.DATE;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The GPU instances of one GPU. The name and fields are those of Harvester's own controller. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("migconfigurations")
@JsonClassDescription("The MIG instances of the GPU of this name. You set spec.profileSpec and spec.enabled.")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".spec.nodeName")
@AdditionalPrinterColumn(name = "Address", jsonPath = ".spec.gpuAddress")
@AdditionalPrinterColumn(name = "Enabled", jsonPath = ".spec.enabled", type = BOOLEAN)
@AdditionalPrinterColumn(name = "Status", jsonPath = ".status.status")
@AdditionalPrinterColumn(name = "Reason", jsonPath = HasConditions.READY_REASON)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.message", priority = 1)
public final class MigConfiguration extends CustomResource<MigConfiguration.Spec, MigConfiguration.Status> {
    /** A value of {@code status.status}: the GPU has the layout. */
    public static final String SYNCED = "synced";

    /** A value of {@code status.status}: it has not; the message says why. */
    public static final String OUT_OF_SYNC = "out-of-sync";

    /** A value of {@code status.status}: it is off, and Harvester's UI lets it be edited. */
    public static final String DISABLED = "disabled";

    /** Anyone with access may have written this, so nothing in it is trusted. */
    @ApiRecord
    public record Spec(
            @JsonPropertyDescription("The GPU's PCI address. Do not change it.") @Nullable
            String gpuAddress,

            @JsonPropertyDescription("The GPU's node. Do not change it.") @Nullable
            String nodeName,

            @JsonPropertyDescription("Puts the GPU in MIG mode and keeps the layout.")
            boolean enabled,

            @JsonPropertyDescription("How many GPU instances of each profile the GPU should have.") @OrEmpty
            List<ProfileSpec> profileSpec) {}

    /** The numbers are as wide as the schema allows, since one that cannot be read would end the watch. */
    @ApiRecord
    public record ProfileSpec(
            @JsonPropertyDescription("Such as MIG 1g.5gb.") @Nullable
            String name,

            @JsonPropertyDescription("The driver's id for the profile. Needed only without a name.") @Nullable
            Long id,

            long requested) {}

    /** What the GPU has. */
    @ApiRecord
    public record Status(
            @JsonPropertyDescription("synced, out-of-sync or disabled.") @Nullable
            String status,

            @Nullable String message,
            @OrEmpty List<ProfileStatus> profileStatus,

            @JsonPropertyDescription("Ready is true while it is enabled and the GPU has exactly these instances.")
            @OrEmpty
            List<Condition> conditions)
            implements HasConditions {}

    /** One profile of the GPU. */
    @ApiRecord
    public record ProfileStatus(
            @Nullable String name,
            long id,
            @JsonPropertyDescription("How many more fit.") long available,

            @JsonPropertyDescription("How many an empty GPU takes.")
            long total,

            @JsonPropertyDescription("The ids of its GPU instances.") @OrEmpty
            List<String> vGPUID) {}

    @Override
    protected Spec initSpec() {
        return new Spec(null, null, false, List.of());
    }
}
