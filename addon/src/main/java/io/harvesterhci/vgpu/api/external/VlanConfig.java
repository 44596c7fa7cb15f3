package io.harvesterhci.vgpu.api.external;

import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Harvester's choice of the NICs that are a cluster network's uplink. */
@Group("network.harvesterhci.io")
@Version("v1beta1")
@Plural("vlanconfigs")
public final class VlanConfig extends CustomResource<VlanConfig.Spec, VlanConfig.Status> {
    private static final String MATCHED_NODES_ANNOTATION = "network.harvesterhci.io/matched-nodes";

    /** Its uplink. */
    @ApiRecord
    public record Spec(@Nullable Uplink uplink) {}

    /** The names of network interfaces. */
    @ApiRecord
    public record Uplink(@OrEmpty List<String> nics) {}

    /** It has no field that we need. */
    @ApiRecord
    public record Status() {}

    /** The annotation is a JSON list of nodes' names, which have no character that needs escaping. */
    public List<String> uplinksOn(String node) {
        String matched = getMetadata().getAnnotations().getOrDefault(MATCHED_NODES_ANNOTATION, "");
        Uplink uplink = getSpec().uplink();
        return uplink != null && matched.contains('"' + node + '"') ? uplink.nics() : List.of();
    }

    @Override
    protected Spec initSpec() {
        return new Spec(null);
    }
}
