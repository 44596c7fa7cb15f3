package io.harvesterhci.vgpu.app.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.host.command.CommandResult;
import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.nvidia.tools.HostInstalledDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DriverPodHealthTest {
    private static final DriverPodSettings SETTINGS =
            new DriverPodSettings("system", "app=driver", "driver", "/tmp/ready");

    private Shell shell = exitingWith(0);
    private DriverPodHealth health;
    private Path process;

    @BeforeEach
    void open(@TempDir Path root) throws IOException {
        process = Files.createDirectories(root.resolve("proc/1"));
        Files.writeString(process.resolve("cmdline"), "program");
        run("systemd");
        health = new DriverPodHealth(SETTINGS, pod -> shell, new HostInstalledDriver(root));
    }

    private void run(String program) throws IOException {
        Files.writeString(process.resolve("comm"), program);
    }

    private static Shell exitingWith(int code) {
        return (command, limit) -> new CommandResult(code, "");
    }

    private static Pod pod(String containerId) {
        return new KubernetesSerialization().unmarshal("""
                metadata: {name: driver-1, namespace: system, uid: a}
                spec: {containers: [{name: driver}]}
                status: {containerStatuses: [{name: driver, ready: true, containerID: %s}]}
                """.formatted(containerId), Pod.class);
    }

    private String outageWith(Pod... pods) throws InterruptedException {
        health.check(List.of(pods));
        return health.outage().map(Finding::message).orElse("none");
    }

    @Test
    void aContainerIsDownUntilItHasWrittenItsReadyFileAndIsThenAskedNoMore() throws InterruptedException {
        shell = exitingWith(1);
        assertThat(outageWith(pod("first"))).contains("has not written /tmp/ready");
        shell = exitingWith(0);
        assertThat(outageWith(pod("first"))).isEqualTo("none");

        shell = exitingWith(1);
        assertThat(outageWith(pod("first"))).isEqualTo("none");
        assertThat(outageWith(pod("restarted"))).contains("has not written /tmp/ready");
    }

    @Test
    void aPodThatIsStoppingOrGoneIsAnOutageUnlessTheNodeHasADriverOfItsOwn() throws Exception {
        Pod stopping = pod("first");
        stopping.getMetadata().setDeletionTimestamp("2030-01-01T00:00:00Z");
        assertThat(outageWith(stopping)).contains("it is stopping");
        assertThat(outageWith()).startsWith("No driver pod");

        run("nvidia-vgpu-mgr");
        assertThat(outageWith()).isEqualTo("none");
    }

    @Test
    void aFailedLookIsNoOutage() throws InterruptedException {
        shell = (command, limit) -> {
            throw new IOException("connection refused");
        };

        assertThat(outageWith(pod("first"))).isEqualTo("none");
    }

    @Test
    void aDaemonThatIsSeenCountsForMoreThanTheReadyFile() throws Exception {
        shell = exitingWith(1);
        run("nvidia-vgpu-mgr");
        assertThat(outageWith(pod("first"))).isEqualTo("none");

        shell = exitingWith(0);
        run("sleep");
        assertThat(outageWith(pod("first"))).contains("nvidia-vgpu-mgr has ended");
        assertThat(outageWith(pod("restarted"))).isEqualTo("none");
    }
}
