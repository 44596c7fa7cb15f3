package io.harvesterhci.vgpu.lab.harvester.stock;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.InstantSource;
import org.slf4j.LoggerFactory;

/** {@code IMAGE_TAG NODE}: one pod of stock. Its controllers take turns on one thread. */
public final class StockMain {
    private static final Path FILES = Path.of("/etc/stock");
    private static final Path SYSFS = Path.of("/gpu/sys");
    private static final Path DEVICE_PLUGINS = Path.of("/var/lib/kubelet/device-plugins");
    private static final Duration TICK = Duration.ofSeconds(1);
    /** Lets the watches catch up with a round's own writes, and gathers a burst of changes into one round. */
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final Cluster cluster;
    private final NodeDevices devices;
    private final Plugins plugins;
    private final VmController vms;
    private final Cleanup cleanup;

    private StockMain(Form form, LocalNode node, Pods pods) {
        cluster = node.cluster();
        devices = new NodeDevices(form, node, SYSFS, pods, InstantSource.system());
        plugins = new Plugins(DEVICE_PLUGINS, form.vgpuList());
        vms = new VmController(node, pods);
        cleanup = new Cleanup(form, node);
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
        Installer installer = new Installer(client);
        installer.install(FILES.resolve("crds.yaml"));
        installer.install(FILES.resolve("webhooks.yaml"));
        Cluster cluster = new Cluster(
                client,
                Kind.GPU,
                Kind.VGPU,
                Kind.LAYOUT,
                Kind.PCI_DEVICE,
                Kind.CLAIM,
                Kind.KUBEVIRT,
                Kind.VM,
                Kind.VMI,
                Kind.NODE);
        StockMain stock = new StockMain(form, new LocalNode(node, cluster), new Pods(client, node));
        // The open port is what makes the pod ready, and by then the node's GPUs should be listed.
        stock.reconcile();
        new Webhooks(form, cluster).start(FILES.resolve("webhook.p12"));
        return stock;
    }

    private void run() throws InterruptedException {
        while (true) {
            cluster.awaitChange(TICK);
            Thread.sleep(PAUSE.toMillis());
            reconcile();
        }
    }

    private void reconcile() {
        Round round = new Round();
        plugins.serve(devices.reconcile(), round);
        vms.reconcile(round);
        cleanup.reconcile(round);
    }
}
