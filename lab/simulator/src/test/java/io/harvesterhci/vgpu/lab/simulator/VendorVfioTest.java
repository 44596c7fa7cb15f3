package io.harvesterhci.vgpu.lab.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VendorVfioTest {
    private static final String LIST = "nvidia/creatable_vgpu_types";
    private static final String HEADER = "ID    : vGPU Name\n";
    private static final int Q4 = 1150;
    private static final int Q24 = 1155;
    private static final int Q48 = 1156;

    private final Bench bench = new Bench("l40s").withVfs();

    @Test
    void aFreshVfListsWhatARealL40sListed() throws IOException {
        Path capture = Path.of(System.getProperty("real.data"), "l40s-creatable_vgpu_types.txt");
        assumeTrue(Files.exists(capture), "the real data has no l40s-creatable_vgpu_types.txt");

        assertThat(bench.read(0, LIST)).isEqualTo(Files.readString(capture));
    }

    @Test
    void theFirstVgpuFixesTheSizeUntilTheCardIsFull() throws Errno {
        bench.setType(0, Q24);
        assertThat(bench.journal).endsWith("create 0000:08:00.4 0000:08:00.4 NVIDIA L40S-24Q");
        assertThat(bench.read(0, "nvidia/current_vgpu_type")).isEqualTo("1155\n");
        assertThat(bench.read(0, LIST)).isEqualTo(HEADER);
        assertThat(bench.read(1, LIST)).isEqualTo(HEADER + "1155  : NVIDIA L40S-24Q\n1165  : NVIDIA L40S-24A\n");

        bench.setType(1, 1165);

        assertThat(bench.read(1, "nvidia/placement_id")).isEqualTo("24\n");
        assertThat(bench.read(2, LIST)).isEqualTo(HEADER);
        assertThatThrownBy(() -> bench.read(2, "nvidia/placement_id")).hasMessage("No such device or address");
    }

    @Test
    void quirksChangeTheList() throws Errno {
        bench.host.setQuirk(Quirk.NO_LIST_HEADER, true);
        bench.host.setQuirk(Quirk.OWN_LIST_STAYS_FULL, true);

        bench.setType(0, Q48);

        assertThat(bench.read(0, LIST)).hasLineCount(23);
        assertThat(bench.read(1, LIST)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1, 1156, ENOSPC, EINVAL", "1, 1150, ENOSPC, EIO", "1, 7, EINVAL, ENODEV", "0, 1156, ENOSPC, EPERM"})
    void refusesInOneOfThreeWays(int vf, int type, Code usual, Code other) throws Errno {
        bench.setType(0, Q48);

        assertThatThrownBy(() -> bench.setType(vf, type)).hasMessage(new Errno(usual).getMessage());
        bench.host.setQuirk(Quirk.OTHER_ERRNOS, true);
        assertThatThrownBy(() -> bench.setType(vf, type)).hasMessage(new Errno(other).getMessage());
        bench.host.setQuirk(Quirk.REFUSALS_ARE_SILENT, true);
        bench.setType(vf, type);

        assertThat(bench.host.vgpus()).isEqualTo(Map.of(Bench.VF0, "NVIDIA L40S-48Q"));
    }

    @Test
    void clearingAnOpenVfIsAViolationEvenIfItFails() throws Errno {
        bench.setType(0, Q4);
        bench.host.open(Bench.VF0, "desktop");
        assertThat(bench.host.openers()).containsExactly(new Opener(4000, "qemu-system-x86", "/dev/vfio/9"));

        bench.host.setQuirk(Quirk.BUSY_REMOVAL_FAILS, true);
        assertThatThrownBy(() -> bench.setType(0, 0)).hasMessage("Device or resource busy");
        bench.host.setQuirk(Quirk.BUSY_REMOVAL_FAILS, false);
        bench.setType(0, 0);

        assertThat(bench.violations()).hasSize(2);
        assertThat(bench.journal).endsWith("remove " + Bench.VF0);
        assertThat(bench.host.openers()).isEmpty();
    }

    @Test
    void aBlockedRemovalEndsWhenTheVmDoes() throws Exception {
        bench.host.setQuirk(Quirk.BUSY_REMOVAL_BLOCKS, true);
        bench.setType(0, Q4);
        Runnable close = bench.host.open(Bench.VF0, "desktop");
        FutureTask<Map<String, String>> removal = new FutureTask<>(() -> {
            bench.setType(0, 0);
            return bench.host.vgpus();
        });
        Thread remover = new Thread(removal);
        remover.start();
        await().until(() -> remover.getState() == Thread.State.WAITING);
        assertThat(bench.host.vgpus()).hasSize(1);

        close.run();

        assertThat(removal.get(10, TimeUnit.SECONDS)).isEmpty();
        assertThat(bench.violations()).hasSize(1);
    }

    @Test
    void aSlowDriverTakesTheFourthRemoval() throws Errno {
        bench.host.setQuirk(Quirk.SLOW_RELEASE, true);
        bench.setType(0, Q4);
        bench.host.open(Bench.VF0, "desktop").run();

        List<Integer> left = new ArrayList<>();
        for (int attempt = 0; attempt < 4; attempt++) {
            bench.setType(0, 0);
            left.add(bench.host.vgpus().size());
        }

        assertThat(left).containsExactly(1, 1, 1, 0);
    }
}
