package io.harvesterhci.vgpu.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the driver says of a GPU's sizes. With it, what fits can be worked out away from the node. */
@ApiRecord
public record Geometry(
        @JsonPropertyDescription("Of SRIOV, MIXED_TYPES, MIXED_SIZES and MIG.") @OrEmpty
        List<String> abilities,

        @OrEmpty List<Type> types,
        @OrEmpty List<Profile> profiles) {

    /** A kind of vGPU. What the driver has not told is null. */
    @ApiRecord
    public record Type(
            @Required String name,
            @Nullable Integer framebufferMib,

            @JsonPropertyDescription("On an empty GPU in EqualSize mode.") @Nullable
            Integer maxInstances,

            @Nullable Places placements,
            @Nullable Integer migProfileId,

            @JsonPropertyDescription("The driver's id for the type.") @Nullable
            String id) {}

    /** A kind of GPU instance. */
    @ApiRecord
    public record Profile(
            int id,
            @Required String name,
            int total,
            @Required Places placements) {}

    /** Where something of one size may start. */
    @ApiRecord
    public record Places(int size, @OrEmpty List<Integer> starts) {}
}
