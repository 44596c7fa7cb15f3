package io.harvesterhci.vgpu.api.passthrough;

import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.DATE;
import static io.fabric8.crd.generator.annotation.AdditionalPrinterColumn.Type.INTEGER;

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
import org.jspecify.annotations.Nullable;

/** A NIC, and how many virtual functions it is to have. Those are claimed as ordinary PCIDevices. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("sriovnetworkdevices")
@JsonClassDescription("A NIC that can have virtual functions. The node's agent creates it; you set spec.numVFs.")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".spec.nodeName")
@AdditionalPrinterColumn(name = "Address", jsonPath = ".spec.address")
@AdditionalPrinterColumn(name = "VFs", jsonPath = ".spec.numVFs", type = INTEGER)
@AdditionalPrinterColumn(name = "Ready", jsonPath = HasConditions.READY_STATUS)
@AdditionalPrinterColumn(name = "Reason", jsonPath = HasConditions.READY_REASON)
@AdditionalPrinterColumn(name = "Age", jsonPath = ".metadata.creationTimestamp", type = DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = HasConditions.READY_MESSAGE, priority = 1)
public final class SRIOVNetworkDevice extends CustomResource<SRIOVNetworkDevice.Spec, SRIOVNetworkDevice.Status> {
    /** A value of {@code status.status}: it has virtual functions. */
    public static final String ENABLED = "sriovNetworkDeviceEnabled";

    /** A value of {@code status.status}: it has none. */
    public static final String DISABLED = "sriovNetworkDeviceDisabled";

    /** The number is as wide as the schema allows, since one that cannot be read would end the watch. */
    @ApiRecord
    public record Spec(
            @JsonPropertyDescription("The NIC's PCI address. Do not change it.") @Nullable
            String address,

            @JsonPropertyDescription("The NIC's node. Do not change it.") @Nullable
            String nodeName,

            @JsonPropertyDescription("How many virtual functions it should have.")
            long numVFs) {}

    /** The virtual functions that exist now. Harvester's own controller leaves old ones in the lists. */
    @ApiRecord
    public record Status(
            @OrEmpty List<String> vfAddresses,

            @JsonPropertyDescription("The names of their PCIDevices.") @OrEmpty
            List<String> vfPCIDevices,

            @JsonPropertyDescription("sriovNetworkDeviceEnabled or sriovNetworkDeviceDisabled.") @Nullable
            String status,

            @JsonPropertyDescription("Ready is true while it has the virtual functions that the spec asks for.")
            @OrEmpty
            List<Condition> conditions)
            implements HasConditions {}

    @Override
    protected Spec initSpec() {
        return new Spec(null, null, 0);
    }
}
