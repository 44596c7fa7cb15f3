package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A network card that a simulated node can have. One without a prefix for its devices has no RDMA. */
record NicModel(
        String name,
        String vendor,
        String device,
        String pciClass,
        @Nullable String devicePrefix,
        int ports,
        int vfs) {
    private static final List<NicModel> ALL = List.of(
            new NicModel("connectx3", "15b3", "1003", "028000", "mlx4_", 2, 0),
            new NicModel("connectx6", "15b3", "101b", "020700", "mlx5_", 1, 4),
            new NicModel("e810", "8086", "1593", "020000", "irdma", 1, 0),
            new NicModel("i350", "8086", "1521", "020000", null, 0, 2));

    static Optional<NicModel> named(String name) {
        return ALL.stream().filter(model -> model.name.equals(name)).findFirst();
    }
}
