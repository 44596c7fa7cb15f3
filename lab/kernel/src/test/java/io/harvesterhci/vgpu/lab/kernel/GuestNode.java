package io.harvesterhci.vgpu.lab.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.deviceplugin.wire.PluginWire.ContainerResponse;
import io.harvesterhci.vgpu.lab.kernel.Host.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;

/** The guest as a node of the lab's cluster, with the agent's image running on it. */
final class GuestNode implements AutoCloseable {
    final Cluster cluster;
    Guest guest;
    KernelHost host;
    GuestKubelet kubelet;

    private final Path directory;

    GuestNode(Path directory) throws IOException {
        this.directory = directory;
        cluster = new Cluster(directory);
    }

    /** Switches off the guest that is running, if any. */
    void boot(String iommu) throws IOException {
        if (guest != null) {
            kubelet.close();
            guest.close();
        }
        guest = new Guest(directory, iommu, "agent-" + iommu);
        host = new KernelHost(guest);
    }

    void reboot() throws IOException {
        kubelet.close();
        guest.reboot();
    }

    void startAgent() throws IOException {
        cluster.kubectl(
                "patch node guest --subresource status --patch '{\"status\": {\"nodeInfo\": {\"bootID\": \"%s\"}}}'"
                        .formatted(guest.run("cat /proc/sys/kernel/random/boot_id")));
        kubelet = new GuestKubelet(directory, guest);
        guest.run("vgpu agent --kubelet-dir=/kubelet --node-name=guest --kubevirt=kubevirt/kubevirt"
                + " --driver-namespace=default --passthrough=true --rescan-interval=1h >/run/agent.log 2>&1 &");
    }

    void setGpusEnabled(boolean enabled) throws IOException {
        for (Model model : Model.values()) {
            cluster.patchSpec("sriovgpudevice/" + model.gpu(), "\"enabled\": " + enabled);
        }
    }

    /** With nothing but what Allocate answers, as in a launcher pod. */
    Guest.Holder allocateAndOpen(String resource, String id) throws IOException {
        ContainerResponse allocation = kubelet.allocate(resource, id);
        assertThat(allocation.getEnvsMap().values()).containsExactly(id);
        assertThat(allocation.getDevices(0).getHostPath()).isEqualTo("/dev/vfio/vfio");
        return guest.open(allocation.getDevices(1).getHostPath(), id);
    }

    /** For a change that sends no uevent. An agent with its default settings would see it at its next rescan. */
    void wakeAgent(String address) throws IOException {
        host.write("bus/pci/devices/" + address + "/uevent", "change");
    }

    List<String> vgpusInTheKernel() {
        return guest.run("ls -1 /sys/bus/mdev/devices | cat; cd /sys/bus/pci/devices;"
                        + " grep -lsvx 0 */nvidia/current_vgpu_type | cut -d/ -f1")
                .lines()
                .toList();
    }

    /** Until the agent has used next to no processor time for some seconds. */
    void awaitRest() {
        String ticks = "awk '{ print $14 + $15 }' /proc/$(pidof java)/stat";
        eventually(() -> assertThat(Integer.parseInt(
                        guest.run("before=$(%s); sleep 3; echo $(($(%<s) - before))".formatted(ticks))))
                .isLessThan(30));
    }

    void awaitAdvertised(String resource, String id, String health) {
        eventually(() -> assertThat(kubelet.devicesOf(resource)).containsExactly(id + " " + health));
    }

    /** Returns the message. */
    String awaitReason(String object, String reason) {
        JsonNode[] ready = new JsonNode[1];
        eventually(() -> {
            ready[0] = cluster.entry(object).at("/conditions/0");
            assertThat(ready[0].path("reason").asText())
                    .as("%s: %s", object, ready[0])
                    .isEqualTo(reason);
        });
        return ready[0].path("message").asText();
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(5))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(assertion);
    }

    @Override
    public void close() throws IOException {
        try (Cluster lab = cluster;
                Guest machine = guest;
                GuestKubelet client = kubelet) {
            // Only closes them.
        }
    }
}
