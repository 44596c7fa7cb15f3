package io.harvesterhci.vgpu.lab.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigTest {
    private final Bench bench = new Bench("a100").inMigMode();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"19,14,5 | 0 | 1@0 5@4 13@6", "9,19,14,19 | 0 | 2@4 4@2 7@0 8@1", "19,19,14,9 | 23 | 3@0 11@4 13@6"
            })
    void placesInstancesAsInNvidiasExamples(String profiles, int exitCode, String instances) {
        assertThat(bench.smi("mig -cgi " + profiles).exitCode()).isEqualTo(exitCode);

        assertThat(Pattern.compile("(\\d+) +(\\d):\\d")
                        .matcher(bench.smi("mig -lgi").output())
                        .results()
                        .map(row -> row.group(1) + "@" + row.group(2)))
                .containsExactly(instances.split(" ", -1));
    }

    @Test
    void printsAsTheRealOneDoes() {
        assertThat(bench.smi("mig -lgip").output()).contains("""
                |   0  MIG 1g.5gb        19     7/7        4.75       No     14     0     0   |
                |                                                             1     0     0   |
                """);
        assertThat(bench.smi("mig -lgipp").output()).contains("""
                GPU  0 Profile ID  9 Placements: {0,4}:4
                GPU  0 Profile ID  5 Placement : {0}:4
                """);
        assertThat(bench.smi("mig -C -cgi 9:0").output()).isEqualTo("""
                Successfully created GPU instance ID  1 on GPU  0 using profile MIG 3g.20gb (ID  9)
                Successfully created compute instance ID  0 on GPU  0 GPU instance ID  1 \
                using profile MIG 3g.20gb (ID  2)
                """);
        assertThat(bench.smi("mig -lgi").output())
                .contains("|   0  MIG 3g.20gb          9        1          0:4     |");
        assertThat(bench.smi("mig -lgip").output())
                .containsPattern("1g.5gb +19 +3/7")
                .containsPattern("4g.20gb +5 +0/1");
        assertThat(bench.journal).endsWith("nvidia-smi mig -C -cgi 9:0 -i " + Bench.CARD);
    }

    @Test
    void eachInstanceBacksOneVgpuOfItsType() throws Errno {
        assertThatThrownBy(() -> bench.createMdev("virtfn0/", 476)).hasMessage("Input/output error");
        assertThat(bench.host.kernelLog()).last().asString().endsWith("Failed to add vgpu create request: 0x38");
        bench.smi("mig -cgi 9 -C");

        String id = bench.createMdev("virtfn0/", 476);

        assertThat(bench.read(0, id + "/nvidia/gpu_instance_id")).isEqualTo("2\n");
        assertThat(bench.read(1, "mdev_supported_types/nvidia-476/available_instances"))
                .isEqualTo("0\n");
        assertThat(bench.read(1, "mdev_supported_types/nvidia-468/available_instances"))
                .isEqualTo("0\n");
    }

    @Test
    void anInstanceGoesAfterItsComputeInstanceAndItsVgpu() throws Errno {
        bench.smi("mig -cgi 9 -C");
        assertThat(bench.smi("mig -dgi -gi 2").exitCode()).isEqualTo(19);
        String id = bench.createMdev("virtfn0/", 476);
        assertThat(bench.smi("mig -dci -gi 2").exitCode()).isZero();
        assertThat(bench.smi("mig -dgi -gi 2").exitCode()).isEqualTo(19);
        assertThat(bench.violations()).isEmpty();

        bench.host.open(id, "trainer");
        bench.host.setQuirk(Quirk.BUSY_INSTANCE_CAN_BE_DESTROYED, true);

        assertThat(bench.smi("mig -dgi -gi 2").exitCode()).isZero();
        assertThat(bench.host.vgpus()).isEmpty();
        assertThat(bench.violations()).hasSize(1);
    }

    @Test
    void aFailedComputeInstanceLeavesItsGpuInstance() {
        bench.host.setFault(Fault.COMPUTE_INSTANCE_FAILS, true);

        assertThat(bench.smi("mig -cgi 9,9 -C").exitCode()).isEqualTo(23);
        assertThat(bench.host.instances(Bench.CARD)).containsExactly("3g.20gb@4");
        assertThat(bench.smi("mig -lci").exitCode()).isEqualTo(6);
    }

    @Test
    void theModeIsFixedWhileThereAreVfsAndOutlivesThem() {
        bench.smi("mig -cgi 9");
        assertThat(bench.smi("-mig 0").exitCode()).isEqualTo(19);

        bench.script("-d");

        assertThat(bench.host.instances(Bench.CARD)).isEmpty();
        assertThat(bench.smi("--query-gpu=mig.mode.current --format=csv,noheader")
                        .output())
                .isEqualTo("Enabled\n");
        assertThat(bench.smi("-mig 0").exitCode()).isZero();
        assertThat(bench.smi("mig -lgip").exitCode()).isEqualTo(6);
    }

    @ParameterizedTest
    @CsvSource({"a100, mig", "unheard-of, equal"})
    void aPendingModeComesWithTheNextBootAndLastsOnSomeCards(String model, String afterAnother) {
        Bench pending = new Bench(model, Quirk.MIG_MODE_NEEDS_RESET);
        assertThat(pending.smi("-mig 1").output()).startsWith("Warning: MIG mode is in pending enable state");
        assertThat(pending.host.mode(Bench.CARD)).isEqualTo("equal");

        pending.reboot();
        assertThat(pending.host.mode(Bench.CARD)).isEqualTo("mig");
        pending.reboot();
        assertThat(pending.host.mode(Bench.CARD)).isEqualTo(afterAnother);
    }
}
