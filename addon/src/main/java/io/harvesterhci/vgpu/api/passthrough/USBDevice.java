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

/** Harvester's record of a USB device. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("usbdevices")
@JsonClassDescription("A USB device. The node's agent creates it; a USBDeviceClaim passes it through.")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".status.nodeName")
@AdditionalPrinterColumn(name = "Description", jsonPath = ".status.description")
@AdditionalPrinterColumn(name = "Enabled", jsonPath = ".status.enabled", type = BOOLEAN)
@AdditionalPrinterColumn(name = "Ready", jsonPath = HasConditions.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = HasConditions.READY_REASON)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = HasConditions.READY_MESSAGE, priority = 1)
@AdditionalPrinterColumn(name = "Resource", jsonPath = ".status.resourceName", priority = 1)
public final class USBDevice extends CustomResource<Void, USBDevice.Status> {
    /** The value of {@code status.status} while the device is unplugged. */
    public static final String ORPHANED = "orphaned";

    /** The device, and the resource by which a VM asks for it. */
    @ApiRecord
    public record Status(
            @Nullable String vendorID,
            @Nullable String productID,
            @Nullable String nodeName,
            @Nullable String resourceName,

            @JsonPropertyDescription("Where it is now, or was last.") @Nullable
            String devicePath,

            @Nullable String description,

            @JsonPropertyDescription("That of its USB controller.") @Nullable
            String pciAddress,

            @JsonPropertyDescription("It is claimed, and VMs may ask for it.")
            boolean enabled,

            @JsonPropertyDescription("orphaned while it is unplugged.") @Nullable
            String status,

            @Nullable String message,
            @Nullable String classType,

            @JsonPropertyDescription("Ready is true while a VM can be given the device.") @OrEmpty
            List<Condition> conditions)
            implements HasConditions {}

    /** By its status, or by its label until it has one. */
    public @Nullable String nodeName() {
        return getStatus() == null
                ? getMetadata().getLabels().get(Keys.NODE_LABEL)
                : getStatus().nodeName();
    }
}
