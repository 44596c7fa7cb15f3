package io.harvesterhci.vgpu.lab.harvester.stock;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.kube.WatchedCluster;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Pods;
import io.harvesterhci.vgpu.lab.harvester.stock.host.Host;
import io.harvesterhci.vgpu.lab.harvester.stock.passthrough.PciClaimController;
import io.harvesterhci.vgpu.lab.harvester.stock.plugin.Plugins;
import io.harvesterhci.vgpu.lab.harvester.stock.vm.VmController;
import io.harvesterhci.vgpu.lab.harvester.stock.webhook.Webhooks;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Arrays;
import org.slf4j.LoggerFactory;

/** {@code IMAGE_TAG NODE}: one pod of stock. Its controllers take turns on one thread. */
public final class StockMain {
    private static final Path FILES = Path.of("/etc/stock");
    private static final Host HOST = new Host(Path.of("/gpu/sys"));
    private static final Path DEVICE_PLUGINS = Path.of("/var/lib/kubelet/device-plugins");
    private static final Duration TICK = Duration.ofSeconds(1);
    /** Lets the watches catch up with a round's own writes, and gathers a burst of changes into one round. */
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final WatchedCluster cluster;
    private final NodeDevices devices;
    private final Plugins plugins;
    private final VmController vms;
    private final Cleanup cleanup;

    private StockMain(Form form, WatchedCluster cluster, LocalNode node, Pods pods) {
        this.cluster = cluster;
        devices = new NodeDevices(form, node, HOST, pods, InstantSource.system());
        plugins = new Plugins(DEVICE_PLUGINS);
        vms = new VmController(node, pods);
        cleanup = new Cleanup(form, node, HOST);
    }

    public static void main(String[] arguments) throws InterruptedException {
        try {
            start(Form.ofTag(arguments[0]), arguments[1]).run();
        } catch (IOException | GeneralSecurityException | RuntimeException e) {
            // The client's threads would keep a broken pod alive.
            LoggerFactory.getLogger(StockMain.class).error("Stopping", e);
            System.exit(1);
        }
    }

    private static StockMain start(Form form, String node) throws IOException, GeneralSecurityException {
        KubernetesClient client = new KubernetesClientBuilder().build();
        Installer installer = new Installer(form, client);
        installer.install(FILES.resolve("crds.yaml"));
        installer.install(FILES.resolve("more-crds.yaml"));
        installer.install(FILES.resolve("webhooks.yaml"));
        WatchedCluster cluster = new WatchedCluster(
                client,
                Arrays.stream(Kind.values())
                        .filter(kind -> kind != Kind.ADDON && (kind != Kind.LAYOUT || form.isAtLeast(Form.V1_7)))
                        .toList());
        LocalNode local = new LocalNode(node, cluster);
        new PciClaimController(form, local, HOST).unbindUnclaimed();
        StockMain stock = new StockMain(form, cluster, local, new Pods(client, node));
        // The open port is what makes the pod ready, and by then the node's devices should be listed.
        stock.reconcile();
        new Webhooks(form, cluster).start(FILES.resolve("webhook.p12"));
        return stock;
    }

    private void run() throws InterruptedException {
        boolean settled = false;
        while (true) {
            if (cluster.awaitChange(TICK) || !settled || devices.isDue()) {
                Thread.sleep(PAUSE.toMillis());
                settled = reconcile();
            } else {
                plugins.serve(devices.offers(), new Round());
            }
        }
    }

    /** Returns whether all went well. */
    private boolean reconcile() {
        Round round = new Round();
        devices.reconcile();
        plugins.serve(devices.offers(), round);
        vms.reconcile(round);
        cleanup.reconcile(round);
        return !round.hasFailed();
    }
}
