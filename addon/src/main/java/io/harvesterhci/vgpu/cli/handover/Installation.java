package io.harvesterhci.vgpu.cli.handover;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ChartObjects;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.handover.NodeDevices;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.pcidevices.PciDevicesDaemonSet;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The add-on and the cluster around it, as read at one moment with the user's rights. */
public record Installation(ClusterSnapshot snapshot, ChartObjects chart, List<Pod> pciDevicesPods) {
    private static final List<Class<? extends HasMetadata>> KINDS = List.of(
            Node.class,
            KubeVirt.class,
            VirtualMachine.class,
            VirtualMachineInstance.class,
            PCIDevice.class,
            PCIDeviceClaim.class,
            USBDevice.class,
            USBDeviceClaim.class,
            SRIOVNetworkDevice.class);

    /** A label or annotation by which a tool marks what it applies, and would set back after an edit. */
    private static final List<Map.Entry<String, String>> GITOPS_MARKS = List.of(
            Map.entry("objectset.rio.cattle.io/id", "Fleet"),
            Map.entry("argocd.argoproj.io/tracking-id", "Argo CD"),
            Map.entry("argocd.argoproj.io/instance", "Argo CD"),
            Map.entry("kustomize.toolkit.fluxcd.io/name", "Flux"),
            Map.entry("helm.toolkit.fluxcd.io/name", "Flux"));

    private static final String RELEASE_ANNOTATION = "meta.helm.sh/release-name";
    private static final String INSTANCE_LABEL = "app.kubernetes.io/instance";

    /** A kind that the cluster lacks has no objects. One that the user may not list is a failure. */
    public static Installation read(Connection connection) throws IOException {
        ClusterSnapshot snapshot = new SnapshotLoader(connection)
                .wantInstallation()
                .want(SnapshotLoader.GPUS)
                .want(KINDS)
                .want(List.of(VGPUPool.class))
                .want(DaemonSet.class, "", PciDevicesDaemonSet.SELECTOR)
                .snapshot();
        for (var gap : snapshot.gaps().entrySet()) {
            if (gap.getValue() == ClusterSnapshot.Gap.FORBIDDEN) {
                throw new IOException("you may not list " + HasMetadata.getFullResourceName(gap.getKey())
                        + "; ask a cluster administrator to run this");
            }
        }
        return new Installation(
                snapshot, snapshot.installed().orElseThrow(), pods(connection, PciDevicesDaemonSet.SELECTOR));
    }

    public static List<Pod> pods(Connection connection, String selector) throws IOException {
        return connection.read(client -> client.pods()
                .inAnyNamespace()
                .withLabelSelector(selector)
                .list()
                .getItems());
    }

    public ClusterCache cluster() {
        return snapshot.cluster();
    }

    /** The nodes of these names, or all for none. */
    public List<Node> nodes(List<String> names) throws IOException {
        List<Node> all = cluster().nodes().sortedByName().toList();
        List<String> known = all.stream().map(Metadata::nameOf).toList();
        for (String name : names) {
            if (!known.contains(name)) {
                throw new IOException("there is no node \"" + name + "\"; there are: " + Text.some(known));
            }
        }
        return all.stream()
                .filter(node -> names.isEmpty() || names.contains(Metadata.nameOf(node)))
                .toList();
    }

    /** The Addon from which the release comes. Beside one that is off, a release is somebody else's. */
    public Optional<Addon> source() {
        return chart.addon().filter(Addon::hasRelease);
    }

    /** The tool that keeps the Addon, or else the release, as a repository has it. */
    public Optional<String> gitOpsTool() {
        Optional<Addon> addon = chart.isAbsent() ? chart.addon() : source();
        if (addon.isEmpty()) {
            return workload().flatMap(Installation::gitOpsToolOf);
        }
        // Argo CD 2 marks its objects with this label alone.
        return gitOpsToolOf(addon.get())
                .or(() -> Metadata.annotation(addon.get(), RELEASE_ANNOTATION).map(name -> "the Helm release " + name))
                .or(() -> Optional.ofNullable(
                                addon.get().getMetadata().getLabels().get(INSTANCE_LABEL))
                        .map(name -> "the application " + name));
    }

    /** Helm's arguments for the release. */
    public String helmRelease() {
        HasMetadata part = workload().orElseThrow();
        return part.getMetadata().getLabels().getOrDefault(INSTANCE_LABEL, "harvester-vgpu") + " --namespace "
                + part.getMetadata().getNamespace();
    }

    /** While Helm is at work on the Addon, which then takes no edit. */
    public List<String> awaitedOfHelm() {
        return chart.addon().filter(Addon::isInProgress).stream()
                .map(addon -> "Helm is at work on the Addon " + ObjectName.of(addon) + ".")
                .toList();
    }

    /** Why Helm has refused the Addon's values, after which Harvester ignores new ones. */
    public Optional<String> helmFailure() {
        return snapshot.addonFindings(Audience.COMMAND_LINE, Instant.now()).stream()
                .filter(finding -> finding.severity() == ClusterFinding.Severity.FAULT)
                .map(Installation::inWords)
                .findFirst();
    }

    /** Each VM on the node, and the devices that it has. */
    List<String> whatVmsKeepOn(String node) {
        SortedMap<String, List<String>> held = new TreeMap<>();
        HeldVgpu.on(cluster(), node)
                .forEach(vgpu -> held.computeIfAbsent(vgpu.holder().toString(), any -> new ArrayList<>())
                        .add(vgpu.slot() + " (" + vgpu.vgpu().type() + ")"));
        new NodeDevices(cluster(), node)
                .passedThroughByVm()
                .forEach((vm, devices) ->
                        held.computeIfAbsent(vm, any -> new ArrayList<>()).addAll(devices));
        return held.entrySet().stream()
                .map(vm -> vm.getKey() + " on " + node + " runs on, and keeps " + Text.some(vm.getValue()) + ".")
                .toList();
    }

    static String inWords(ClusterFinding finding) {
        return finding.subject() + ": " + finding.message() + " " + finding.nextStep();
    }

    private Optional<HasMetadata> workload() {
        return Stream.<HasMetadata>concat(chart.managers().stream(), chart.agents().stream())
                .findFirst();
    }

    private static Optional<String> gitOpsToolOf(HasMetadata object) {
        return GITOPS_MARKS.stream()
                .filter(mark -> object.getMetadata().getLabels().containsKey(mark.getKey())
                        || object.getMetadata().getAnnotations().containsKey(mark.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
