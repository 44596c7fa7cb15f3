package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The product on the sysfs of a real server, with a real API server and kubelet. */
@Tag("release")
class CaptureIT {
    private static final Map<String, String> VGPUS = Map.of(
            "f715f63c-0d00-4007-9c5a-b07b0c6c05de", "NVIDIA A2-4C",
            "3deab9a4-200a-4c54-99b1-5eb0722d1d81", "NVIDIA A2-4A",
            "c728e022-f16f-434b-ad2c-9665ee634d3d", "NVIDIA A2-4Q");

    @TempDir
    Path tree;

    @AfterEach
    void down() {
        ctl("down");
    }

    @Test
    void adoptsAndAdvertisesItsThreeVgpusAndWritesNothing() throws IOException {
        Path capture = Lab.REAL_DATA.resolve("a2-host.tar.gz");
        assumeTrue(Files.exists(capture), "the real data has no a2-host.tar.gz");
        Command.run("", List.of("tar", "-xzf", capture.toString(), "-C", tree.toString()))
                .succeeded();
        Map<Path, Object> before = changeTimes();
        GpuNode node = new GpuNode("server");

        Lab.start("server=@" + tree);

        VGPUS.values().forEach(type -> node.awaitAllocatable(type, 1));
        Stream.of(0, 2, 12).forEach(slot -> node.awaitReason(node.slot(slot), "Ready"));
        assertThat(get("sriovgpudevices").path("items"))
                .singleElement()
                .satisfies(
                        gpu -> assertThat(gpu.at("/spec/enabled").asBoolean()).isTrue());
        JsonNode slots = get("vgpudevices").path("items");
        assertThat(slots).hasSize(16);
        assertThat(slots.valueStream()
                        .filter(slot -> slot.at("/spec/enabled").asBoolean())
                        .collect(toMap(
                                slot -> slot.at("/status/uuid").asText(),
                                slot -> slot.at("/spec/vGPUTypeName").asText())))
                .isEqualTo(VGPUS);
        assertThat(Lab.onNode(node.name(), "cat", "/var/lib/kubelet/device-plugins/kubelet_internal_checkpoint"))
                .contains(VGPUS.keySet());

        assertThat(Lab.attempt("run", "--", "sh", "-c", "vgpu inspect --host-root $0 >/dev/full", tree.toString())
                        .errors())
                .contains("cannot write to standard output");

        Lab.run("helm", "uninstall", SYSTEM, "harvester-vgpu", "--wait");
        eventually(() -> assertThat(node.agent()).isEmpty());

        assertThat(get("vgpudevices").path("items")).hasSize(16);
        assertThat(changeTimes()).isEqualTo(before);
    }

    /** The inode's change time moves with any write, creation, removal or change of mode. */
    private Map<Path, Object> changeTimes() throws IOException {
        Map<Path, Object> times = new HashMap<>();
        try (Stream<Path> paths = Files.walk(tree)) {
            for (Path path : paths.toList()) {
                times.put(path, Files.getAttribute(path, "unix:ctime", LinkOption.NOFOLLOW_LINKS));
            }
        }
        return times;
    }
}
