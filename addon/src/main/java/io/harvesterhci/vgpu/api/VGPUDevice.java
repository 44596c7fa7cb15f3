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
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** One slot of a GPU, and the vGPU that it should hold. The name and fields are those of Harvester's own controller. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("vgpudevices")
@JsonClassDescription("A slot for one vGPU. The node's agent creates it; you set spec.vGPUTypeName and spec.enabled.")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".spec.nodeName")
@AdditionalPrinterColumn(name = "Address", jsonPath = ".spec.address")
@AdditionalPrinterColumn(name = "Enabled", jsonPath = ".spec.enabled", type = BOOLEAN)
@AdditionalPrinterColumn(name = "Type", jsonPath = ".status.configureVGPUTypeName")
@AdditionalPrinterColumn(name = "Ready", jsonPath = HasConditions.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = HasConditions.READY_REASON)
@AdditionalPrinterColumn(name = "GPU", jsonPath = ".spec.parentGPUDeviceAddress", priority = 1)
@AdditionalPrinterColumn(name = "UUID", jsonPath = ".status.uuid", priority = 1)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Holder", jsonPath = ".metadata.annotations.vgpu\\.harvesterhci\\.io/held-by")
@AdditionalPrinterColumn(name = "Message", jsonPath = HasConditions.READY_MESSAGE, priority = 1)
public final class VGPUDevice extends CustomResource<VGPUDevice.Spec, VGPUDevice.Status> {
    /** The value of {@code status.vGPUStatus} while a vGPU exists. */
    public static final String CONFIGURED = "vGPUConfigured";

    /** Anyone with access may have written this, so nothing in it is trusted. */
    @ApiRecord
    public record Spec(
            @JsonPropertyDescription("The virtual function or the GPU. Do not change it.") @Nullable
            String address,

            @JsonPropertyDescription("The GPU's node. Do not change it.") @Nullable
            String nodeName,

            @JsonPropertyDescription("The GPU. Do not change it.") @Nullable
            String parentGPUDeviceAddress,

            @JsonPropertyDescription("Whether a vGPU should exist here.")
            boolean enabled,

            @JsonPropertyDescription("A key of status.availableTypes.") @Nullable
            String vGPUTypeName) {
        /** The type that is asked for. A disabled spec may still name one. */
        public Optional<String> wantedType() {
            return Optional.ofNullable(vGPUTypeName).filter(name -> enabled && !name.isBlank());
        }
    }

    /** What the host has in this slot. */
    @ApiRecord
    public record Status(
            @JsonPropertyDescription("vGPUConfigured while a vGPU exists here.") @Nullable
            String vGPUStatus,

            @JsonPropertyDescription("The mdev's UUID, or under vendor VFIO the type's id.") @Nullable
            String uuid,

            @JsonPropertyDescription("The type that exists here.") @Nullable
            String configureVGPUTypeName,

            @JsonPropertyDescription("The types that can be created here now, each with the driver's id for it.")
            @OrEmpty
            SortedMap<String, String> availableTypes,

            @JsonPropertyDescription(
                    "Ready is true while the vGPU is as the spec asks, healthy, permitted and advertised.")
            @OrEmpty
            List<Condition> conditions)
            implements HasConditions {}

    @Override
    protected Spec initSpec() {
        return new Spec(null, null, null, false, null);
    }
}
