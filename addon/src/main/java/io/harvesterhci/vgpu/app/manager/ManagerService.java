package io.harvesterhci.vgpu.app.manager;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.app.service.HealthServer;
import io.harvesterhci.vgpu.app.service.Metrics;
import io.harvesterhci.vgpu.app.service.Service;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.reconcile.ApiWriter;
import io.harvesterhci.vgpu.kube.runtime.ClientReader;
import io.harvesterhci.vgpu.kube.runtime.ClientWriter;
import io.harvesterhci.vgpu.kube.runtime.Controllers;
import io.harvesterhci.vgpu.kube.runtime.CrdInstaller;
import io.harvesterhci.vgpu.kube.runtime.LeaderElection;
import io.harvesterhci.vgpu.kube.runtime.LeaseBoundWriter;
import io.harvesterhci.vgpu.kube.webhook.WebhookSettings;
import io.harvesterhci.vgpu.manager.Manager;
import io.harvesterhci.vgpu.manager.node.ManagerSettings;
import io.harvesterhci.vgpu.manager.permits.PermitSource;
import io.harvesterhci.vgpu.manager.permits.passthrough.PassthroughPermits;
import io.harvesterhci.vgpu.manager.permits.vgpu.VgpuPermits;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/**
 * The manager as it runs in its pod. Every replica watches and serves admission; the one with the lease does the rest.
 */
final class ManagerService implements Service {
    private static final String NAME = "harvester-vgpu-manager";

    private static final Duration CRD_CHECK = Duration.ofSeconds(2);

    private final ObjectName kubeVirt;
    private final InetSocketAddress healthAddress;
    private final boolean passthrough;
    private final ManagerSettings settings;
    private final Metrics metrics = new Metrics();
    private final Controllers controllers = new Controllers(NAME);
    private final LeaderElection election = new LeaderElection(NAME, controllers);
    private final Optional<Webhooks> webhooks;
    private final ManagerWatches watches;
    private final CrdInstaller crds;

    ManagerService(
            ObjectName kubeVirt,
            InetSocketAddress healthAddress,
            boolean passthrough,
            ManagerSettings settings,
            Optional<WebhookSettings> admission) {
        this.kubeVirt = kubeVirt;
        this.healthAddress = healthAddress;
        this.passthrough = passthrough;
        this.settings = settings;
        crds = new CrdInstaller(controllers.client(), passthrough);
        webhooks = admission.map(served -> new Webhooks(served, controllers.sibling()));
        watches = new ManagerWatches(
                kubeVirt, requireNonNullElse(controllers.client().getNamespace(), kubeVirt.namespace()));
    }

    @Override
    public String run() throws IOException, InterruptedException {
        try (HealthServer ignored =
                new HealthServer(healthAddress, controllers::whyNotAlive, this::whyNotReady, metrics)) {
            awaitCluster();
            ClusterCache cluster = watches.openCache(controllers);
            InstantSource clock = InstantSource.system();
            ApiWriter writer =
                    new LeaseBoundWriter(new ClientWriter(controllers.client()), election::lastRenewal, clock);
            List<PermitSource> permitSources = List.of(new VgpuPermits(cluster), new PassthroughPermits(cluster));
            Manager logic = new Manager(
                    cluster, permitSources, settings, new ClientReader(controllers.client()), writer, clock);
            controllers.start(
                    watches.controllersFor(logic),
                    overrider -> overrider.withLeaderElectionConfiguration(election.configuration()));
            new ManagerMetrics(metrics, cluster, election::isLeading).register(logic, clock);

            if (webhooks.isPresent()) {
                webhooks.get().start(cluster, permitSources);
            }
            return keepCrdsUntilFailure(cluster);
        }
    }

    @Override
    public void stop() {
        webhooks.ifPresent(Webhooks::stop);
        controllers.stop();
        election.release();
    }

    /** A watch that is down is all that shows of a deleted CRD. */
    private String keepCrdsUntilFailure(ClusterCache cluster) throws InterruptedException {
        while (true) {
            crds.followPciDevices(cluster.coexistence().hasPciDevicesPods());
            Optional<String> failure = controllers.awaitFailure(CRD_CHECK);
            if (failure.isPresent()) {
                return failure.get();
            }
            if (!controllers.whyNotReady().isEmpty() || (passthrough && watches.lacksAKind())) {
                crds.restoreDeleted();
            }
        }
    }

    private void awaitCluster() throws InterruptedException {
        controllers.retry("install the CRDs", crds::install);
        controllers.awaitKinds(CrdInstaller.kinds(passthrough), kubeVirt.namespace(), "the manager");

        controllers.awaitKinds(
                List.of(KubeVirt.class, VirtualMachine.class, VirtualMachineInstance.class),
                kubeVirt.namespace(),
                "KubeVirt");
    }

    private List<String> whyNotReady() {
        if (controllers.isStarted() && watches.kubeVirt().list().isEmpty()) {
            return List.of("there is no KubeVirt object " + kubeVirt);
        }
        List<String> reasons = controllers.whyNotReady();
        return reasons.isEmpty() ? webhooks.map(Webhooks::whyNotReady).orElse(reasons) : reasons;
    }
}
