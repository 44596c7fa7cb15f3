package io.harvesterhci.vgpu.lab.simulator;

import java.util.Map;

/** What {@code /proc} says of the mounts, swap and routes of the node's first process. */
final class ProcFiles {
    private static final String SYSTEM_MOUNTS = """
            21 1 7:0 / / ro,relatime shared:1 - ext2 /dev/loop0 ro
            22 21 0:5 / /dev rw,nosuid shared:2 - devtmpfs devtmpfs rw,mode=755
            23 21 0:21 / /proc rw,nosuid,nodev,noexec,relatime shared:3 - proc proc rw
            24 21 0:22 / /sys rw,nosuid,nodev,noexec,relatime shared:4 - sysfs sysfs rw
            25 21 0:24 / /run rw,nosuid,nodev shared:5 - tmpfs tmpfs rw,mode=755
            """;
    private static final int FIRST_DISK_MOUNT = 30;
    private static final String ROUTES = """
            Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT
            %1$s\t00000000\t0100580A\t0003\t0\t0\t0\t00000000\t0\t0\t0
            %1$s\t0000580A\t00000000\t0001\t0\t0\t0\t00FFFFFF\t0\t0\t0
            """.formatted(NetLayout.bridge(Board.MANAGEMENT));

    private ProcFiles() {}

    /** By their paths from the node's root. */
    static Map<String, String> of(Board board) {
        return Map.of(
                "proc/1/mountinfo",
                mounts(board),
                "proc/1/net/route",
                ROUTES,
                "proc/swaps",
                "Filename\t\t\t\tType\t\tSize\t\tUsed\t\tPriority\n");
    }

    private static String mounts(Board board) {
        StringBuilder text = new StringBuilder(SYSTEM_MOUNTS);
        int id = FIRST_DISK_MOUNT;
        for (DiskController controller : board.all(DiskController.class).toList()) {
            for (Map.Entry<String, BlockDevice> mount : controller.mounts.entrySet()) {
                BlockDevice device = mount.getValue();
                String point = mount.getKey().replace(" ", "\\040");
                text.append(id + " 21 " + device.number() + " / " + point + " rw,relatime shared:" + id
                        + " - ext4 /dev/" + device.name() + " rw\n");
                id++;
            }
        }
        return text.toString();
    }
}
