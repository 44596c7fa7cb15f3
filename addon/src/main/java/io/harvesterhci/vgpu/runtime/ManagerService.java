package io.harvesterhci.vgpu.runtime;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.Manager;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfiguration;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The manager as it runs in its pod. Every replica watches; only the one that holds the lease writes. */
public final class ManagerService implements Service {
    private static final Logger LOG = LoggerFactory.getLogger(ManagerService.class);
    private static final String NAME = "harvester-vgpu-manager";
    private static final Duration STUCK = Duration.ofMinutes(5);

    private final ObjectName kubeVirt;
    private final InetSocketAddress healthAddress;
    private final Controllers controllers = new Controllers(NAME);
    private final ControlLoop<KubeVirt> permitLoop;
    private final ControlLoop<Node> nodeLoop = new ControlLoop<>("driver-label", Scope.all(Node.class));

    public ManagerService(ObjectName kubeVirt, InetSocketAddress healthAddress) {
        this.kubeVirt = kubeVirt;
        this.healthAddress = healthAddress;
        permitLoop = new ControlLoop<>(
                "permits", Scope.all(KubeVirt.class).in(kubeVirt.namespace()).named(kubeVirt.name()));
    }

    @Override
    public String run() throws IOException, InterruptedException {
        try (HealthServer ignored = new HealthServer(healthAddress, this::whyNotAlive, this::whyNotReady)) {
            awaitCluster();
            Manager logic = new Manager(watchFleet(), new ClientWriter(controllers.client()), InstantSource.system());
            controllers.start(
                    List.of(permitLoop, nodeLoop), overrider -> overrider.withLeaderElectionConfiguration(election()));
            permitLoop.open(logic::reconcilePermits);
            nodeLoop.open(logic::reconcileNode);
            return controllers.awaitFailure();
        }
    }

    @Override
    public void stop() {
        controllers.stop();
    }

    private void awaitCluster() throws InterruptedException {
        controllers.retry("install the CRDs", new CrdInstaller(controllers.client())::install);
        controllers.awaitKinds(CrdInstaller.KINDS, kubeVirt.namespace(), "the manager");
        controllers.awaitKinds(
                List.of(KubeVirt.class, VirtualMachine.class, VirtualMachineInstance.class),
                kubeVirt.namespace(),
                "KubeVirt");
    }

    private Fleet watchFleet() {
        // One watch feeds both loops. With two, a pass could be woken by one and read the other before it has the
        // change.
        Store<VGPUNode> reports = nodeLoop.watch(
                Scope.all(VGPUNode.class),
                (report, node) -> isNamed(node, report.getMetadata().getName()),
                report -> permitLoop.wake(kubeVirt -> true));
        return new Fleet(
                reports,
                nodeLoop.watch(
                        Scope.all(SRIOVGPUDevice.class),
                        (gpu, node) -> isNamed(node, gpu.getSpec().nodeName())),
                permitLoop.watch(
                        Scope.all(VGPUDevice.class),
                        (slot, kubeVirt) -> true,
                        slot -> nodeLoop.wake(
                                node -> isNamed(node, slot.getSpec().nodeName()))),
                permitLoop.watch(Scope.all(VirtualMachine.class)),
                permitLoop.watch(Scope.all(VirtualMachineInstance.class)));
    }

    /** The lease is in the pod's own namespace. The SDK's builder leaves a deposed leader running, so we end it. */
    private LeaderElectionConfiguration election() {
        return LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(NAME)
                .withLeaderCallbacks(new LeaderCallbacks(
                        () -> LOG.info("Leading"),
                        () -> controllers.fail("the lease " + NAME + " was lost"),
                        leader -> LOG.info("The leader is {}", leader)))
                .build();
    }

    private List<String> whyNotAlive() {
        return Stream.of(permitLoop, nodeLoop)
                .flatMap(loop -> Stream.concat(loop.stuckFor(STUCK).stream(), loop.overdueFor(STUCK).stream()))
                .toList();
    }

    private List<String> whyNotReady() {
        if (controllers.isStarted() && permitLoop.primaries().list().isEmpty()) {
            return List.of("there is no KubeVirt object " + kubeVirt);
        }
        return controllers.whyNotReady();
    }

    private static boolean isNamed(Node node, @Nullable String name) {
        return node.getMetadata().getName().equals(name);
    }
}
