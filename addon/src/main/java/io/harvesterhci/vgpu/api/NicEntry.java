package io.harvesterhci.vgpu.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.harvesterhci.vgpu.api.schema.ApiRecord;
import io.harvesterhci.vgpu.api.schema.OrEmpty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A physical function that has RDMA. */
@ApiRecord
public record NicEntry(
        @Required String address,
        @Nullable String pciId,
        @Nullable Integer numaNode,

        @JsonPropertyDescription("It has ports, and all are active.")
        boolean healthy,

        @Nullable String problem,
        @OrEmpty List<Port> ports,

        @JsonPropertyDescription("The addresses of its virtual functions.") @OrEmpty
        List<String> vfs) {

    /** A port of an RDMA device. */
    @ApiRecord
    public record Port(String device, int number, String state) {}
}
