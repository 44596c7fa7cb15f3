package io.harvesterhci.vgpu.lab.harvester.addon;

import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.WatchedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

/** {@code WWW_DIR}: serves the folder, and installs and uninstalls the charts of Addons. */
public final class AddonMain {
    private static final int PORT = 8080;
    private static final Duration RETRY = Duration.ofSeconds(1);

    private AddonMain() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        new FileServer(Path.of(arguments[0])).start(PORT);
        WatchedCluster cluster = new WatchedCluster(new KubernetesClientBuilder().build(), List.of(Kind.ADDON));
        AddonController controller = new AddonController(cluster, InstantSource.system());
        while (true) {
            controller.reconcile();
            cluster.awaitChange(RETRY);
        }
    }
}
