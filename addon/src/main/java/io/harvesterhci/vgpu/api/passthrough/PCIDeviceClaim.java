package io.harvesterhci.vgpu.api.passthrough;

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
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Harvester's request to give a PCI function to VMs: by passthrough, or from 1.8 as a vGPU. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("pcideviceclaims")
@JsonClassDescription("Passes the PCIDevice of this name through to VMs. Delete it to give the device back.")
@AdditionalPrinterColumn(name = "Address", jsonPath = ".spec.address")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".spec.nodeName")
@AdditionalPrinterColumn(name = "User", jsonPath = ".spec.userName")
@AdditionalPrinterColumn(name = "Enabled", jsonPath = ".status.passthroughEnabled", type = BOOLEAN)
@AdditionalPrinterColumn(name = "Ready", jsonPath = HasConditions.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = HasConditions.READY_REASON)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = HasConditions.READY_MESSAGE, priority = 1)
public final class PCIDeviceClaim extends CustomResource<PCIDeviceClaim.Spec, PCIDeviceClaim.Status> {
    /** That of Harvester's own controller, so that either of the two can release what the other has claimed. */
    public static final String FINALIZER = "wrangler.cattle.io/PCIDeviceClaimOnRemove";

    /** Harvester's VM form shows a user the claims that have their {@code userName}. */
    @ApiRecord
    public record Spec(
            @Nullable String address,
            @Nullable String nodeName,
            @Nullable String userName,

            @JsonPropertyDescription("Gives the device a resource of its own. A new claim gets one anyway.") @Nullable
            Boolean disableResourcePooling) {}

    /** The form offers a claim once {@code passthroughEnabled} is true. */
    @ApiRecord
    public record Status(
            boolean passthroughEnabled,

            @JsonPropertyDescription("The host's driver for the device.") @Nullable
            String kernelDriverToUnbind,

            @JsonPropertyDescription("Ready is true while a VM can be given the device.") @OrEmpty
            List<Condition> conditions)
            implements HasConditions {}

    /** Whether it has the function bound to vfio-pci. */
    public boolean asksForPassthrough() {
        return !getMetadata().getAnnotations().containsKey(Keys.SKIP_BINDING_ANNOTATION);
    }

    @Override
    protected Spec initSpec() {
        return new Spec(null, null, null, null);
    }
}
