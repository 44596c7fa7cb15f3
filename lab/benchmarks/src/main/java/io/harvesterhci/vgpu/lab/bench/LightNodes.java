package io.harvesterhci.vgpu.lab.bench;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.authentication.TokenRequest;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.context.NodeRoleSource;
import io.harvesterhci.vgpu.agent.context.PassthroughCache;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.kube.reconcile.WatchListener;
import io.harvesterhci.vgpu.kube.runtime.ClientWriter;
import io.kubevirt.v1.KubeVirt;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Nodes that have an agent and nothing else. Their agents share this process, and one watch of each kind. */
final class LightNodes {
    private static final int THREADS = 8;

    /** Half the time after which Kubernetes takes a node for lost. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(20);

    private final Lab lab;
    private final Map<String, LightNode> nodes = new ConcurrentHashMap<>();
    private final ScheduledExecutorService passes = Executors.newScheduledThreadPool(THREADS);
    private final SharedIndexInformer<SRIOVGPUDevice> gpus;
    private final SharedIndexInformer<VGPUDevice> slots;
    private final SharedIndexInformer<VGPUNode> reports;
    private final SharedIndexInformer<KubeVirt> kubeVirt;

    @SuppressWarnings("FutureReturnValueIgnored") // A node without a heartbeat keeps its pool from becoming ready.
    LightNodes(Lab lab) {
        this.lab = lab;
        gpus = watch(SRIOVGPUDevice.class, (node, gpu) -> {
            node.node();
            node.gpu(gpu.getMetadata().getName());
        });
        slots = watch(
                VGPUDevice.class,
                (node, slot) ->
                        node.gpu(requireNonNull(slot.getMetadata().getLabels().get(Keys.PARENT_LABEL))));
        reports = watch(VGPUNode.class, (node, report) -> node.node());
        kubeVirt = lab.api
                .resources(KubeVirt.class)
                .inNamespace(Lab.SYSTEM)
                .inform(WatchListener.onAny(() -> nodes.values().forEach(LightNode::wakeAllGpus)));
        Executors.newSingleThreadScheduledExecutor()
                .scheduleAtFixedRate(
                        () -> nodes.keySet().forEach(this::renewLease), 0, HEARTBEAT.toSeconds(), TimeUnit.SECONDS);
    }

    void add(String prefix, int count) {
        IntStream.range(0, count).forEach(index -> add("%s-%03d".formatted(prefix, index)));
    }

    void removeAll() {
        nodes.values().forEach(LightNode::stop);
        nodes.keySet().forEach(name -> lab.api.nodes().withName(name).delete());
        nodes.clear();
    }

    /** How many vGPUs their agents advertise. */
    int advertised() {
        return nodes.values().stream().mapToInt(LightNode::advertised).sum();
    }

    private void add(String name) {
        lab.create("""
                {apiVersion: 'v1', kind: 'Node', metadata: {name: '%s'},
                 status: {conditions: [{type: 'Ready', status: 'True'}],
                          capacity: {cpu: '64', memory: '512Gi', pods: '110'}}}
                """.formatted(name));
        renewLease(name);
        Node object = lab.api.nodes().withName(name).require();
        Store<KubeVirt> permits = storeOf(kubeVirt, () -> kubeVirt.getStore().list());
        Store<Pod> noPods = Store.of(List.of());
        NodeCache cluster = new NodeCache(
                name,
                storeOf(gpus, name),
                storeOf(slots, name),
                Store.of(List.of()),
                storeOf(reports, name),
                permits,
                noPods,
                List::of,
                List::of,
                new ClientWriter(asAgentOf(object)),
                new NodeRoleSource(Store.of(List.of(object)), Store.of(List.of()), noPods),
                PassthroughCache.NONE);
        LightNode node = new LightNode(object, cluster, passes, amounts -> report(object, amounts));
        nodes.put(name, node);
        node.node();
    }

    /** With a token that names the node, as the chart's policies demand. */
    private KubernetesClient asAgentOf(Node node) {
        TokenRequest token = lab.api
                .serviceAccounts()
                .inNamespace(Lab.SYSTEM)
                .withName("harvester-vgpu-agent")
                .tokenRequest(new TokenRequestBuilder()
                        .withNewSpec()
                        .withExpirationSeconds(Duration.ofHours(2).toSeconds())
                        .withNewBoundObjectRef(
                                "v1",
                                "Node",
                                node.getMetadata().getName(),
                                node.getMetadata().getUid())
                        .endSpec()
                        .build());
        Config admin = lab.api.getConfiguration();
        return Lab.clientOf(new ConfigBuilder(Config.empty())
                .withMasterUrl(admin.getMasterUrl())
                .withCaCertFile(admin.getCaCertFile())
                .withOauthToken(token.getStatus().getToken())
                .withHttp2Disable(true)
                .build());
    }

    /** As its kubelet would. */
    private void report(Node node, Map<String, String> amounts) {
        lab.api
                .resource(node)
                .subresource("status")
                .patch(
                        PatchContext.of(PatchType.JSON_MERGE),
                        lab.jsonOf(Map.of("status", Map.of("capacity", amounts, "allocatable", amounts)))
                                .toString());
    }

    private void renewLease(String node) {
        lab.api
                .resource(new LeaseBuilder()
                        .withNewMetadata()
                        .withName(node)
                        .withNamespace("kube-node-lease")
                        .endMetadata()
                        .withNewSpec()
                        .withHolderIdentity(node)
                        .withRenewTime(ZonedDateTime.now(ZoneOffset.UTC))
                        .endSpec()
                        .build())
                .serverSideApply();
    }

    private <T extends HasMetadata> SharedIndexInformer<T> watch(Class<T> kind, BiConsumer<LightNode, T> wake) {
        Consumer<T> onChange =
                object -> Optional.ofNullable(nodes.get(nodeOf(object))).ifPresent(node -> wake.accept(node, object));
        return lab.api
                .resources(kind)
                .runnableInformer(0)
                .addIndexers(Map.of("node", object -> List.of(nodeOf(object))))
                .addEventHandler(WatchListener.onEach(onChange))
                .run();
    }

    private static String nodeOf(HasMetadata object) {
        return object.getMetadata()
                .getLabels()
                .getOrDefault(Keys.NODE_LABEL, object.getMetadata().getName());
    }

    private static <T extends HasMetadata> Store<T> storeOf(SharedIndexInformer<T> watch, String node) {
        return storeOf(watch, () -> watch.getIndexer().byIndex("node", node));
    }

    private static <T extends HasMetadata> Store<T> storeOf(SharedIndexInformer<T> watch, Supplier<List<T>> selection) {
        return new Store<>() {
            @Override
            public List<T> list() {
                return selection.get();
            }

            @Override
            public Optional<T> get(String name) {
                return Optional.ofNullable(watch.getStore().getByKey(name));
            }
        };
    }
}
