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
import org.jspecify.annotations.Nullable;

/** One GPU and its switch. The name and fields are those of Harvester's own controller. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("sriovgpudevices")
@JsonClassDescription("An NVIDIA GPU that can be shared. The node's agent creates it; you set spec.enabled.")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".spec.nodeName")
@AdditionalPrinterColumn(name = "Address", jsonPath = ".spec.address")
@AdditionalPrinterColumn(name = "Enabled", jsonPath = ".spec.enabled", type = BOOLEAN)
@AdditionalPrinterColumn(name = "Ready", jsonPath = HasConditions.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = HasConditions.READY_REASON)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = HasConditions.READY_MESSAGE, priority = 1)
public final class SRIOVGPUDevice extends CustomResource<SRIOVGPUDevice.Spec, SRIOVGPUDevice.Status> {
    /** Anyone with access may have written this, so nothing in it is trusted. */
    @ApiRecord
    public record Spec(
            @JsonPropertyDescription("The GPU's PCI address. Do not change it.") @Nullable
            String address,

            @JsonPropertyDescription("The GPU's node. Do not change it.") @Nullable
            String nodeName,

            @JsonPropertyDescription("Shares the GPU, and switches its virtual functions on.")
            boolean enabled) {}

    /** Harvester's UI shows the GPU as enabled once both lists have items. */
    @ApiRecord
    public record Status(
            @JsonPropertyDescription("The virtual functions that exist now, or the GPU's own address if it uses none.")
            @OrEmpty
            List<String> vfAddresses,

            @JsonPropertyDescription("The names of the GPU's VGPUDevices.") @OrEmpty
            List<String> vGPUDevices,

            @JsonPropertyDescription("Ready is true while the GPU is enabled and offers vGPU types.") @OrEmpty
            List<Condition> conditions)
            implements HasConditions {}

    /** The pool that has claimed it, which may since have been deleted. */
    public Optional<String> poolName() {
        return Optional.ofNullable(getMetadata().getLabels().get(Keys.POOL_LABEL));
    }

    @Override
    protected Spec initSpec() {
        return new Spec(null, null, false);
    }
}
