package io.harvesterhci.vgpu.api.passthrough;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonIgnore;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import org.jspecify.annotations.Nullable;

/** Harvester's record of a PCI function. From 1.8 its VM form and its validator look for one of each vGPU. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("pcidevices")
@JsonClassDescription("A PCI function. The node's agent creates it; a PCIDeviceClaim passes it through.")
@AdditionalPrinterColumn(name = "Address", jsonPath = ".status.address")
@AdditionalPrinterColumn(name = "Node", jsonPath = ".status.nodeName")
@AdditionalPrinterColumn(name = "Description", jsonPath = ".status.description")
@AdditionalPrinterColumn(name = "Driver", jsonPath = ".status.kernelDriverInUse")
@AdditionalPrinterColumn(name = "Resource", jsonPath = ".status.resourceName", priority = 1)
public final class PCIDevice extends CustomResource<PCIDevice.Spec, PCIDevice.Status> {
    /** It has no fields. */
    @ApiRecord
    public record Spec() {}

    /** The function, and the resource by which a VM asks for it. */
    @ApiRecord
    public record Status(
            @Nullable String address,
            @Nullable String nodeName,
            @Nullable String vendorId,
            @Nullable String deviceId,
            @Nullable String classId,
            @Nullable String iommuGroup,
            @Nullable String kernelDriverInUse,
            @Nullable String resourceName,
            @Nullable String description) {
        public Status withoutFunction() {
            return new Status(address, nodeName, vendorId, deviceId, classId, null, null, resourceName, description);
        }

        public Status withResourceName(String name) {
            return new Status(
                    address, nodeName, vendorId, deviceId, classId, iommuGroup, kernelDriverInUse, name, description);
        }
    }

    /** By its status, or by its label until it has one. */
    public @Nullable String nodeName() {
        return getStatus() == null
                ? getMetadata().getLabels().get(Keys.NODE_LABEL)
                : getStatus().nodeName();
    }

    /** Whether an agent has noted that it serves the function, and has to give it back to the host. */
    @JsonIgnore
    public boolean isTaken() {
        return getMetadata().getAnnotations().containsKey(Keys.IDENTITY_ANNOTATION);
    }

    /** Whether it stands for a vGPU or a vGPU type. The manager keeps those, and the agent all others. */
    @JsonIgnore
    public boolean isOfVgpu() {
        return getMetadata().getLabels().containsKey(Keys.PARENT_LABEL)
                || getMetadata().getAnnotations().containsKey(Keys.PLACEHOLDER_ANNOTATION);
    }

    @Override
    protected Spec initSpec() {
        return new Spec();
    }
}
