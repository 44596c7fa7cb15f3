package io.harvesterhci.vgpu.cluster.doctor.check;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingWebhookConfiguration;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ChartObjects;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ReportedFindings;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplainer;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation;
import io.harvesterhci.vgpu.cluster.doctor.vm.WaitingVm;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** All that is wrong with the cluster, for one reader. Doctor, status, why and the console show this and no other. */
public final class Findings {
    private final ClusterSnapshot snapshot;
    private final Audience reader;
    private final Instant now;
    private final ClusterDevices devices;
    private final VmExplainer explainer;
    private final List<ClusterFinding> all;

    public Findings(ClusterSnapshot snapshot, Audience reader, Instant now) {
        this.snapshot = snapshot;
        this.reader = reader;
        this.now = now;
        devices = new ClusterDevices(snapshot, reader);
        explainer = new VmExplainer(devices, reader, now);
        Stream<ClusterFinding> examined = Arrays.stream(ChainLink.values())
                .filter(link -> !isSwitchedOff(link) && gapIn(link).isEmpty())
                .flatMap(this::examine);
        all = Stream.concat(examined, ReportedFindings.reportedIn(snapshot, reader))
                .distinct()
                .sorted(comparing(ClusterFinding::severity).thenComparing(ClusterFinding::check))
                .toList();
    }

    public ClusterSnapshot snapshot() {
        return snapshot;
    }

    public ClusterDevices devices() {
        return devices;
    }

    /** Faults first, and each kind in the order in which to mend it. */
    public List<ClusterFinding> faultsAndWaits() {
        return all.stream().filter(ClusterFinding::needsAttention).toList();
    }

    /** What is normal and worth knowing. Those that say the same are one. */
    public List<ClusterFinding> notes() {
        Map<ClusterFinding, List<String>> subjects = new LinkedHashMap<>();
        for (ClusterFinding note : all) {
            if (!note.needsAttention()) {
                String[] kindAndName = note.subject().split(" ", 2);
                subjects.computeIfAbsent(note.about(kindAndName[0]), key -> new ArrayList<>())
                        .add(kindAndName[kindAndName.length - 1]);
            }
        }
        return subjects.entrySet().stream()
                .map(same -> same.getKey().about(same.getKey().subject() + " " + Text.some(same.getValue())))
                .toList();
    }

    /** Each check that this reader's rights do not cover, and why. */
    public List<String> unchecked() {
        return Arrays.stream(ChainLink.values())
                .flatMap(link -> whyUnchecked(link).map(cause -> link.title() + ": " + cause).stream())
                .toList();
    }

    public List<WaitingVm> waiting() {
        return explainer.waiting();
    }

    /** Empty if there is neither a VM nor an instance of that name. */
    public Optional<VmExplanation> explain(ObjectName vm) {
        return explainer.explain(vm);
    }

    Optional<String> whyUnchecked(ChainLink link) {
        if (isSwitchedOff(link)) {
            return Optional.of("the add-on is off");
        }
        if (link == ChainLink.VMS) {
            var kinds = List.of(VGPUCapacity.class, VirtualMachineInstance.class, VirtualMachine.class, Pod.class);
            return snapshot.gapAmong(kinds)
                    .or(() -> snapshot.onlyNamespace().map(name -> "you see only those of namespace " + name));
        }
        if (link == ChainLink.DEVICES) {
            return gapIn(link).or(devices::whyIncomplete);
        }
        boolean hidesAddons = link == ChainLink.ADDON && snapshot.has(Addon.class, ClusterSnapshot.Gap.FORBIDDEN);
        return gapIn(link).or(() -> hidesAddons ? snapshot.gapAmong(List.of(Addon.class)) : Optional.empty());
    }

    private boolean isSwitchedOff(ChainLink link) {
        return link.compareTo(ChainLink.ADDON) > 0
                && gapIn(ChainLink.ADDON).isEmpty()
                && snapshot.installed().map(ChartObjects::isAbsent).orElse(false);
    }

    private Optional<String> gapIn(ChainLink link) {
        if (link == ChainLink.KUBEVIRT && snapshot.has(KubeVirt.class, ClusterSnapshot.Gap.NO_SUCH_KIND)) {
            return Optional.empty();
        }
        return snapshot.gapAmong(
                switch (link) {
                    case KUBEVIRT -> List.of(KubeVirt.class);
                    case ADDON -> List.of(Deployment.class, DaemonSet.class);
                    case MANAGER -> List.of(Pod.class);
                    case WEBHOOKS -> List.of(ValidatingWebhookConfiguration.class);
                    case AGENTS -> List.of(Pod.class, Node.class);
                    case PCIDEVICES, KUBELET -> List.of(VGPUNode.class, Node.class);
                    case DRIVER, GPUS, DEVICES -> List.of(VGPUNode.class);
                    case PERMITS -> List.of(VGPUNode.class, KubeVirt.class);
                    case POOLS -> List.of(VGPUPool.class);
                    case VMS -> List.<Class<?>>of();
                });
    }

    /** What no agent and no manager reports, as when it is down itself. */
    private Stream<ClusterFinding> examine(ChainLink link) {
        ClusterCache cluster = snapshot.cluster();
        Stream<ChartObjects> installed = snapshot.installed().stream();
        return switch (link) {
            case KUBEVIRT -> KubeVirtCheck.in(cluster, snapshot.installed().flatMap(ChartObjects::kubeVirtName));
            case ADDON ->
                Stream.concat(
                        snapshot.addonFindings(reader, now).stream(),
                        Stream.concat(installed.flatMap(ChartCheck::ofAddon), OverrideCheck.in(snapshot)));
            case MANAGER -> installed.flatMap(ChartCheck::ofManager);
            case WEBHOOKS -> installed.flatMap(ChartCheck::ofWebhooks);
            case PCIDEVICES -> NodeOwnershipCheck.in(snapshot, reader);
            case AGENTS -> installed.flatMap(chart -> ChartCheck.ofAgents(chart, cluster));
            case GPUS -> Stream.concat(GpuCheck.anyGpu(cluster, reader), GpuCheck.strayObjects(cluster));
            case DEVICES -> devices.findings();
            case PERMITS -> ServedVgpuCheck.permits(cluster);
            case KUBELET -> ServedVgpuCheck.allocatable(snapshot, now);
            case VMS -> Stream.concat(explainer.findings(), CordonCheck.in(devices));
            case DRIVER, POOLS -> Stream.empty();
        };
    }
}
