package io.harvesterhci.vgpu.api.external;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Singular;
import io.fabric8.kubernetes.model.annotation.Version;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The disks that Longhorn has on the node of this name. Those of its V2 engine are not mounted. */
@Group("longhorn.io")
@Version("v1beta2")
@Kind("Node")
@Singular("node")
@Plural("nodes")
public final class LonghornNode extends CustomResource<LonghornNode.Spec, LonghornNode.Status> implements Namespaced {
    /** The disks, by Longhorn's names for them. */
    @ApiRecord
    public record Spec(@OrEmpty Map<String, Disk> disks) {}

    /** The path is that of a directory or of a block device, or else the PCI address of a drive. */
    @ApiRecord
    public record Disk(@Nullable String path) {}

    /** It has no field that we need. */
    @ApiRecord
    public record Status() {}

    public List<String> diskPaths() {
        return getSpec().disks().values().stream()
                .flatMap(disk -> Stream.ofNullable(disk.path()))
                .toList();
    }

    @Override
    protected Spec initSpec() {
        return new Spec(Map.of());
    }
}
