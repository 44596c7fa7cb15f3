package io.harvesterhci.vgpu.api.passthrough;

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
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Harvester's request to give a USB device to VMs. It is named after the device. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("usbdeviceclaims")
@JsonClassDescription("Passes the USBDevice of this name through to VMs. Delete it to give the device back.")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".status.nodeName")
@AdditionalPrinterColumn(name = "User", jsonPath = ".spec.userName")
@AdditionalPrinterColumn(name = "Ready", jsonPath = HasConditions.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = HasConditions.READY_REASON)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = HasConditions.READY_MESSAGE, priority = 1)
public final class USBDeviceClaim extends CustomResource<USBDeviceClaim.Spec, USBDeviceClaim.Status> {
    /** That of Harvester's own controller, so that either of the two can release what the other has claimed. */
    public static final String FINALIZER = "wrangler.cattle.io/usbClaimClient-device-claim-remove";

    /** What follows the node in a device's name: vendor, product, and the numbers of bus and device. */
    private static final Pattern DEVICE_ENDING = Pattern.compile("-[0-9a-f]{4}-[0-9a-f]{4}-[0-9]{6}$");

    /** Who has claimed it. */
    @ApiRecord
    public record Spec(@Nullable String userName) {}

    /** Harvester's page finds a device's claim by its name and by this node. */
    @ApiRecord
    public record Status(
            @Nullable String nodeName,

            @JsonPropertyDescription("That of the device's USB controller.") @Nullable
            String pciAddress,

            @JsonPropertyDescription("Ready is true while a VM can be given the device.") @OrEmpty
            List<Condition> conditions)
            implements HasConditions {}

    /** By its status, or by its name until it has one. */
    public String nodeName() {
        String served = getStatus() == null ? null : getStatus().nodeName();
        return served == null || served.isEmpty()
                ? DEVICE_ENDING.matcher(getMetadata().getName()).replaceFirst("")
                : served;
    }

    @Override
    protected Spec initSpec() {
        return new Spec(null);
    }
}
