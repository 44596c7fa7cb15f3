package io.harvesterhci.vgpu.scenario;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.context.NodeRoleSource;
import io.harvesterhci.vgpu.agent.context.PassthroughCache;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.external.LonghornNode;
import io.harvesterhci.vgpu.api.external.VlanConfig;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.kubevirt.v1.KubeVirt;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One process's watches on the {@link FakeApiServer}. That of a kind can fall behind, and never goes back. */
final class Caches {
    private final FakeApiServer api;
    private final Map<Class<?>, Store<?>> frozen = new HashMap<>();

    private boolean cutOff;
    private boolean filled = true;

    Caches(FakeApiServer api) {
        this.api = api;
    }

    <T extends HasMetadata> Store<T> store(Class<T> type) {
        return store(type, object -> true);
    }

    <T extends HasMetadata> Store<T> store(Class<T> type, Predicate<T> selector) {
        Store<T> live = api.store(type);
        return new Store<>() {
            @Override
            public List<T> list() {
                return current().list().stream().filter(selector).toList();
            }

            @Override
            public Optional<T> get(String name) {
                return current().get(name).filter(selector);
            }

            @SuppressWarnings("unchecked")
            private Store<T> current() {
                return (Store<T>) frozen.getOrDefault(type, live);
            }
        };
    }

    /** Takes what runs before each question about the pods, and before one that has no short time limit. */
    NodeCache ofAgent(
            Store<LonghornNode> longhorn,
            Runnable beforeListingPods,
            Runnable beforeWaitingForPods,
            NodeRoleSource role) {
        Predicate<HasMetadata> own =
                object -> World.NODE.equals(object.getMetadata().getLabels().get(Keys.NODE_LABEL));
        // An agent does not see the pods that wait for a node.
        Predicate<Pod> bound = pod -> pod.getMetadata().getCreationTimestamp() == null
                || pod.getSpec().getNodeName() != null;
        Supplier<List<Pod>> podsQuickly = () -> {
            beforeListingPods.run();
            return api.store(Pod.class, bound).list();
        };
        Supplier<List<Pod>> podsNow = () -> {
            beforeWaitingForPods.run();
            return podsQuickly.get();
        };
        return new NodeCache(
                World.NODE,
                store(SRIOVGPUDevice.class, own::test),
                store(VGPUDevice.class, own::test),
                store(MigConfiguration.class),
                store(VGPUNode.class),
                store(KubeVirt.class),
                store(Pod.class, bound),
                podsNow,
                podsQuickly,
                api,
                role,
                new PassthroughCache(
                        store(PCIDevice.class, own::test),
                        store(
                                PCIDeviceClaim.class,
                                claim -> !claim.getMetadata().getLabels().containsKey(Keys.PARENT_LABEL)),
                        store(USBDevice.class, own::test),
                        store(USBDeviceClaim.class),
                        store(SRIOVNetworkDevice.class, own::test),
                        store(VlanConfig.class),
                        longhorn));
    }

    void freeze(Class<? extends HasMetadata> type) {
        frozen.computeIfAbsent(type, key -> Store.of(api.store(type).list()));
    }

    void thaw(Class<?> type) {
        frozen.remove(type);
        api.onChange.accept(HasMetadata.getKind(type));
    }

    boolean isAnyFrozen() {
        return !frozen.isEmpty();
    }

    boolean isFrozen(Class<?> type) {
        return frozen.containsKey(type);
    }

    /** A new process lists everything anew. */
    void refill() {
        frozen.clear();
        filled = !cutOff;
    }

    void setCutOff(boolean on) {
        cutOff = on;
        filled |= !on;
    }

    /** One that has started without the API server makes no pass until that is back. */
    boolean isFilled() {
        return filled;
    }
}
