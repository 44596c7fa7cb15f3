package io.harvesterhci.vgpu.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A physical function that has RDMA.
 *
 * @param healthy it has ports, and all are active
 * @param vfs the addresses of its virtual functions
 */
@ApiRecord
public record NicEntry(
        String address,
        @Nullable String pciId,
        @Nullable Integer numaNode,
        boolean healthy,
        @Nullable String problem,
        List<Port> ports,
        List<String> vfs) {
    public NicEntry {
        ports = Absent.asEmpty(ports);
        vfs = Absent.asEmpty(vfs);
    }

    /** A port of an RDMA device. */
    @ApiRecord
    public record Port(String device, int number, String state) {}
}
