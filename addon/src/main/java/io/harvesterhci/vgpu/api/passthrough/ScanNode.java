package io.harvesterhci.vgpu.api.passthrough;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.harvesterhci.vgpu.api.schema.ApiRecord;

/** The object by which Harvester's own controller schedules its scans of the node of this name. We make none. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Kind("Node")
@Plural("nodes")
@JsonClassDescription("Harvester's pcidevices-controller makes one for each node that it runs on.")
public final class ScanNode extends CustomResource<ScanNode.Spec, Void> {
    /** It has no fields. */
    @ApiRecord
    public record Spec() {}
}
