package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.host.fs.HostDirectory;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Agent and manager on the capture of a server with 226 PCI functions. */
class RealServerTest {
    @Test
    void itsDevicesAreListedWithoutAWriteToTheHostAndThenNothingIsWritten(@TempDir Path root) throws Exception {
        Path capture = Path.of(System.getProperty("real.data"), "full-host.tar.gz");
        assumeTrue(Files.exists(capture), "the real data has no full-host.tar.gz");
        assertThat(new ProcessBuilder("tar", "-xzf", capture.toString(), "-C", root.toString())
                        .start()
                        .waitFor())
                .isZero();
        World world = new World();
        world.files.capture = new HostDirectory(root);
        world.files.beforeWrite = () -> fail("The agent has changed the host");

        world.passthrough.switchOn().run(World.RESCAN);

        // All but 26 bridges and the GPU's 16 VFs.
        assertThat(world.api.store(PCIDevice.class).list()).hasSize(184);
        assertThat(world.api.store(USBDevice.class).list()).hasSize(3);
        assertThat(world.api.store(SRIOVNetworkDevice.class).list())
                .extracting(Metadata::nameOf)
                .containsExactly("node1-eno49");
        assertThat(world.report().path("devices").findValuesAsText("name"))
                .contains("node1-000003000", "node1-000004001")
                .doesNotContain("node1-000004000", "node1-000005000");

        world.api.writes.clear();
        world.settle();

        assertThat(world.api.writes).isEmpty();
    }
}
