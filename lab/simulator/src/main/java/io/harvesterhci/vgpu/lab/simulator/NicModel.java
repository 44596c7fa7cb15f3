package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A network card that a simulated node can have. One without a prefix for its devices has no RDMA.
 *
 * @param ports those of its RDMA device
 */
record NicModel(
        String name, PciIds ids, String driver, @Nullable String devicePrefix, int ports, Sriov sriov) {
    /** Also the model of every node's management NIC. */
    static final NicModel X520 = new NicModel(
            "x520",
            new PciIds("8086", "10fb", "020000"),
            "ixgbe",
            null,
            0,
            new Sriov("10ed", "ixgbevf", 63, 0, 128, 2));

    static final List<NicModel> ALL = List.of(
            new NicModel(
                    "connectx3",
                    new PciIds("15b3", "1003", "028000"),
                    "mlx4_core",
                    "mlx4_",
                    2,
                    new Sriov("1004", "mlx4_core", 7, 0, 1, 1)),
            new NicModel(
                    "connectx6",
                    new PciIds("15b3", "101b", "020700"),
                    "mlx5_core",
                    "mlx5_",
                    1,
                    new Sriov("101c", "mlx5_core", 7, 4, 1, 1)),
            new NicModel(
                    "e810",
                    new PciIds("8086", "1593", "020000"),
                    "ice",
                    "irdma",
                    1,
                    new Sriov("1889", "iavf", 7, 0, 1, 1)),
            new NicModel(
                    "i350",
                    new PciIds("8086", "1521", "020000"),
                    "igb",
                    null,
                    0,
                    new Sriov("1520", "igbvf", 7, 2, 1, 1)),
            X520);

    /** Its VFs. The first is {@code offset} functions after the NIC, and each other {@code stride} after the last. */
    record Sriov(String device, String driver, int total, int atBoot, int offset, int stride) {}

    static Optional<NicModel> named(String name) {
        return ALL.stream().filter(model -> model.name.equals(name)).findFirst();
    }

    PciIds vfIds() {
        return new PciIds(ids.vendor(), sriov.device, ids.pciClass());
    }
}
