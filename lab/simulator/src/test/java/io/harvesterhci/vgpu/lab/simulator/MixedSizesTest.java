package io.harvesterhci.vgpu.lab.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MixedSizesTest {
    @ParameterizedTest
    @CsvSource({
        "a2, A2-4Q, 0 4 8 12",
        "a10, A10-24Q, 0",
        "a10, A10-8Q, 0 16",
        "a10, A10-6Q, 0 6 12 18",
        "a10, A10-4Q, 0 8 12 20",
        "a10, A10-2Q, 0 4 6 10 12 16 18 22",
        "a10, A10-1Q, 0 2 3 5 6 8 9 11 12 14 15 17 18 20 21 23",
        "l40s, L40S-16Q, 0 32",
        "l40s, L40S-12Q, 0 12 24 36",
        "l40s, L40S-8Q, 0 16 24 40",
        "l40s, L40S-4Q, 0 8 12 20 24 32 36 44",
        "l40s, L40S-1Q, 0 5 6 11 12 17 18 23 24 29 30 35 36 41 42 47"
    })
    void listsThePlacementsOfNvidiasRule(String model, String type, String placements) {
        Bench bench = new Bench(model);
        int position = bench.values("vgpu -s -v", "Name").indexOf("NVIDIA " + type);

        assertThat(bench.values("vgpu -v -s", "Heterogeneous Placement IDs").get(position))
                .isEqualTo(placements + " ");
    }

    @Test
    void theLowestFreePlacementCanStrandMemory() throws Errno {
        Bench bench = new Bench("a10").withVfs();
        bench.smi("vgpu -shm 1");

        bench.createMdev("virtfn0/", 593);
        String second = bench.createMdev("virtfn1/", 595);

        assertThat(bench.read(1, second + "/nvidia/placement_id")).isEqualTo("16\n");
        assertThatThrownBy(() -> bench.createMdev("virtfn2/", 596)).hasMessage("No space left on device");
    }

    @Test
    void theModeNeedsAnEmptyCardAndGoesWithTheVfs() throws Errno {
        Bench bench = new Bench("l40s").withVfs();
        assertThat(bench.smi("vgpu -shm 1").exitCode()).isZero();
        bench.setType(0, 1150);

        assertThat(bench.smi("vgpu -shm 0").exitCode()).isEqualTo(19);
        assertThat(bench.values("-q", "vGPU Heterogeneous Mode")).containsExactly("Enabled");
        assertThat(bench.withVfs().host.mode(Bench.CARD)).isEqualTo("equal");
    }

    @Test
    void aT4HasNoSuchMode() {
        Bench bench = new Bench("t4");

        assertThat(bench.smi("vgpu -shm 1").exitCode()).isEqualTo(3);
        assertThat(bench.values("-q", "Heterogenous Multi-vGPU")).containsOnly("Supported");
        assertThat(bench.values("-q", "Heterogeneous Time-Slice Sizes")).containsExactly("Not Supported");
    }
}
