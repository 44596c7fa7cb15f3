package io.harvesterhci.vgpu.host.nvidia.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.state.DriverReport;
import io.harvesterhci.vgpu.core.gpu.state.Xids;
import io.harvesterhci.vgpu.core.gpu.type.GpuMode;
import io.harvesterhci.vgpu.core.gpu.type.MigInstance;
import io.harvesterhci.vgpu.core.gpu.type.MigProfile;
import io.harvesterhci.vgpu.core.gpu.type.Placements;
import io.harvesterhci.vgpu.core.gpu.type.Span;
import io.harvesterhci.vgpu.core.gpu.type.VgpuType;
import io.harvesterhci.vgpu.host.fs.DriverText;
import io.harvesterhci.vgpu.host.kernel.Uevent;
import java.text.ParseException;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** F24: the parsers take any layout of the same facts, and anything else gives a result or a ParseException. */
class ParsersTest {
    private static final String CREATABLE = """
            ID : vGPU Name
            1145 : NVIDIA L40S-1B
            2164 : NVIDIA L40S-3B
            """;
    private static final String SUPPORTED = """
            GPU 00000000:D8:00.0
                vGPU Type ID : 0x5ef
                    Name : NVIDIA RTX Pro 6000 Blackwell DC-3Q
                    GPU Instance Profile ID : N/A
                    Max Instances Per VM : 16
                    Max Instances : 32
                    FB Memory : 3072 MiB
                    Placement Size : 3
                    Homogeneous Placement IDs : 0 3 6 9
                    Heterogeneous Placement IDs : 0 9
                vGPU Type ID : 0x1DA
                    Name : GRID A100-1-5C
                    GPU Instance Profile ID : 19
            """;
    private static final String QUERY = """
            GPU 00000000:D8:00.0
                Driver Model
                    Current : N/A
                vGPU Device Capability
                    Heterogeneous Time-Slice Sizes : Supported
                MIG Mode
                    Current : Disabled
                    Pending : Enabled
                GPU Virtualization Mode
                    Host VGPU Mode : SR-IOV
                    vGPU Heterogeneous Mode : Enabled
                ECC Mode
                    Current : Enabled
            """;
    private static final String PROFILES = """
            +------------------------------------------------+
            | GPU Name ID Instances Memory P2P SM DEC ENC |
            | 0 MIG 1g.5gb+me 20 0/1 4.75 No 14 1 0 |
            | 1 1 1 |
            | 0 MIG 3g.20gb 9 2/2 19.62 No 42 2 0 |
            """;
    private static final String PLACEMENTS = """
            GPU 0 Profile ID 20 Placement : {6}:1
            GPU 0 Profile ID 9 Placements: {0,4}:4
            """;
    private static final String INSTANCES = """
            | GPU Name Profile Instance Placement |
            | 0 MIG 3g.47gb 9 1 4:4 |
            | 0 MIG 1g.5gb 19 13 0:1 |
            """;
    private static final List<MigTables.ProfileRow> ROWS = List.of(
            new MigTables.ProfileRow(20, "MIG 1g.5gb+me", 0, 1), new MigTables.ProfileRow(9, "MIG 3g.20gb", 2, 2));
    private static final List<String> JUNK = List.of(
            ":",
            " ",
            "\n",
            "|",
            "0x",
            "-1",
            "0",
            "99999999999999999999",
            "N/A",
            "{",
            "}",
            "/",
            "\0",
            "\u202e",
            "\u0663",
            "MIG ",
            ",");

    enum Sample {
        CREATABLE_TYPES(
                CREATABLE,
                TypeLists::creatable,
                List.of(VgpuType.named("1145", "NVIDIA L40S-1B"), VgpuType.named("2164", "NVIDIA L40S-3B"))),
        SUPPORTED_TYPES(
                SUPPORTED,
                TypeLists::supported,
                List.of(
                        new VgpuType(
                                "1519",
                                "NVIDIA RTX Pro 6000 Blackwell DC-3Q",
                                3072,
                                32,
                                new Placements(3, List.of(0, 9)),
                                null),
                        new VgpuType("474", "GRID A100-1-5C", null, null, null, 19))),
        DESCRIPTION(
                "num_heads=4, frl_config=60, framebuffer=4096M, max_resolution=7680x4320, max_instance=4",
                text -> TypeLists.described("nvidia-746", "A2-4Q", text),
                new VgpuType("nvidia-746", "A2-4Q", 4096, 4, null, null)),
        CARD(QUERY, GpuQuery::parse, new GpuQuery(GpuMode.MIXED_SIZE, true, Set.of(DriverReport.Ability.values()))),
        MIG_PROFILES(PROFILES, MigTables::profileRows, ROWS),
        MIG_PLACEMENTS(
                PLACEMENTS,
                text -> MigTables.profiles(ROWS, text),
                List.of(
                        new MigProfile(20, "MIG 1g.5gb+me", 1, new Placements(1, List.of(6))),
                        new MigProfile(9, "MIG 3g.20gb", 2, new Placements(4, List.of(0, 4))))),
        MIG_INSTANCES(
                INSTANCES,
                MigTables::instances,
                List.of(new MigInstance(13, 19, new Span(0, 1)), new MigInstance(1, 9, new Span(4, 4))));

        final String text;
        final DriverText.Parser<?> parser;
        final Object meaning;

        Sample(String text, DriverText.Parser<?> parser, Object meaning) {
            this.text = text;
            this.parser = parser;
            this.meaning = meaning;
        }
    }

    @Property(tries = 1000, seed = "1")
    void widthsIndentationAndLineEndsChangeNothing(@ForAll Sample sample, @ForAll long seed) throws ParseException {
        Random random = new Random(seed);
        String lineEnd = List.of("\n", "\r\n", " \n", "\n\n").get(random.nextInt(4));
        String spaced = Pattern.compile(" +")
                .matcher(sample.text)
                .replaceAll(gap -> (random.nextInt(5) == 0 ? "\t" : " ").repeat(1 + random.nextInt(30)));

        assertThat(sample.parser.parse(spaced.replace("\n", lineEnd))).isEqualTo(sample.meaning);
    }

    @Property(tries = 5000, seed = "2")
    void damageGivesAResultOrAnErrorThatIsOneShortLine(@ForAll Sample sample, @ForAll long seed) {
        String damaged = damage(sample.text, new Random(seed));

        Throwable failure = catchThrowable(() -> sample.parser.parse(damaged));

        if (failure != null) {
            assertThat(failure)
                    .isInstanceOf(ParseException.class)
                    .message()
                    .startsWith("expected ")
                    .hasLineCount(1)
                    .hasSizeLessThan(250);
        }
    }

    @Property(tries = 2000, seed = "3")
    void aDamagedKernelMessageConcernsNoOtherGpu(@ForAll long seed) {
        Random random = new Random(seed);
        PciAddress other = PciAddress.parse("0000:b3:00.0").orElseThrow();
        XidLog log = new XidLog(Set.of(79), () -> {});

        log.accept(damage("4,9,120,-;NVRM: Xid (PCI:0000:44:00): 79, GPU has fallen off the bus", random));
        Optional<Uevent> event = Uevent.parse(
                damage("add@/x\0DEVPATH=/devices/0000:44:00.0\0SUBSYSTEM=pci\0PCI_ID=10DE:25B6\0", random));

        assertThat(log.of(other)).isEqualTo(Xids.NONE);
        assertThat(event.filter(found -> found.function().isOnBusOf(other))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ID    : vGPU Name\n"})
    void aListWithoutRowsMeansNoRoom(String text) throws ParseException {
        assertThat(TypeLists.creatable(text)).isEmpty();
        assertThat(TypeLists.creatable(text + "1150:NVIDIA L40S-4Q"))
                .containsExactly(VgpuType.named("1150", "NVIDIA L40S-4Q"));
    }

    @Test
    void aRowThatCannotBeReadIsAnErrorAndNotAMissingInstance() {
        assertThatThrownBy(() -> MigTables.instances("| 0 MIG 3g.20gb 9 1 |"))
                .hasMessageContaining("0 MIG 3g.20gb 9 1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NVRM: Xid (PCI:0000:b3:00): 79, pid=1, GPU has fallen off the bus | 79
            NVRM: Xid (PCI:00000000:B3:00 GPU-I:05): 94, pid=7062, Contained  | 94
            NVRM: Xid (0000:b3:00): 48, An uncorrectable double bit error     | 48
            NVRM: GPU 0000:b3:00.0: GPU has fallen off the bus.               | 79
            """)
    void anXidIsFoundInEitherAddressSpelling(String message, int code) {
        XidLog log = new XidLog(Set.of(code), () -> {});

        log.accept("4,9,120,-,caller=T1;" + message);

        assertThat(log.of(PciAddress.parse("0000:b3:00.0").orElseThrow()).lastFatal())
                .isEqualTo(new Xids.Fatal(code, "120", message));
    }

    @ParameterizedTest
    @CsvSource({
        "0x0 (None) to 0x1 (GPU Reset Required), 79, true",
        "0x0 (None) to 0x2 (Node Reboot Required), 79, true",
        "0x1 (GPU Reset Required) to 0x0 (None), 154, false",
        "0x0 (None) to 0x1 (GPU Reset Required), , false"
    })
    void theDriversOwnCallForARecoveryIsFatalUnlessNoErrorIs(String change, Integer listed, boolean fatal) {
        XidLog log = new XidLog(listed == null ? Set.of() : Set.of(listed), () -> {});

        log.accept("4,9,120,-;NVRM: Xid (PCI:0000:b3:00): 154, GPU recovery action changed from " + change);

        assertThat(log.of(PciAddress.parse("0000:b3:00.0").orElseThrow()).lastFatal() != null)
                .isEqualTo(fatal);
    }

    @ParameterizedTest
    @CsvSource({
        "/devices/pci0000:00/0000:00:03.0/0000:08:00.0, pci, 10DE:25B6, true, true",
        "/devices/pci0000:00/0000:00:03.0/0000:08:01.2, pci, 10DE:25B6, true, false",
        "/devices/pci0000:00/0000:00:03.0/0000:08:00.0/f715f63c, mdev, '', true, false",
        "/devices/pci0000:00/0000:00:03.0/0000:08:00.0, pci, 8086:1572, false, false",
        "/devices/virtual/net/veth0, net, '', false, false"
    })
    void aUeventWakesItsGpuAndOnlyForTheGpuItselfTheNode(
            String path, String subsystem, String id, boolean gpu, boolean node) {
        Optional<Uevent> event =
                Uevent.parse("add@%s\0DEVPATH=%s\0SUBSYSTEM=%s\0PCI_ID=%s\0".formatted(path, path, subsystem, id));

        assertThat(event.filter(found -> found.concernsGpuAt(
                                PciAddress.parse("0000:08:00.0").orElseThrow()))
                        .isPresent())
                .isEqualTo(gpu);
        assertThat(event.filter(Uevent::mayBeGpu).isPresent()).isEqualTo(node);
    }

    private static String damage(String text, Random random) {
        StringBuilder damaged = new StringBuilder(text);
        for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
            int at = random.nextInt(damaged.length() + 1);
            int end = Math.min(damaged.length(), at + (random.nextInt(8) == 0 ? damaged.length() : random.nextInt(4)));
            damaged.replace(at, end, random.nextBoolean() ? "" : JUNK.get(random.nextInt(JUNK.size())));
        }
        return damaged.toString();
    }
}
