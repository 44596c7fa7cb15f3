package io.harvesterhci.vgpu.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A PCI function, USB device or NIC that is claimed, protected, held, or asked for virtual functions. */
@ApiRecord
public record DeviceEntry(
        @JsonPropertyDescription("PCIDevice, USBDevice or SRIOVNetworkDevice.") @Required
        String kind,

        @JsonPropertyDescription("That of its object, and of its claim.") @Required
        String name,

        @JsonPropertyDescription("Why the host cannot give it away.") @JsonProperty("protected") @Nullable
        String protection,

        @JsonPropertyDescription("The deviceName under which it is offered to the kubelet.") @Nullable
        String resourceName,

        @JsonPropertyDescription("It is offered, and a VM can open it.")
        boolean healthy,

        @JsonPropertyDescription("Also true while that is unknown. A NIC is used while one of its VFs is.")
        boolean used,

        @JsonPropertyDescription("Whom the kubelet gave it to.")
        VGPUNode.@Nullable HolderEntry holder,

        @JsonPropertyDescription("It is idle and about to be withdrawn.")
        boolean leaving,

        @JsonPropertyDescription("Those of its claim, or of the NIC. None if nobody has asked for it.") @OrEmpty
        List<Condition> conditions)
        implements HasConditions {
    public static final String PCI = "PCIDevice";
    public static final String USB = "USBDevice";
    public static final String NIC = "SRIOVNetworkDevice";
}
