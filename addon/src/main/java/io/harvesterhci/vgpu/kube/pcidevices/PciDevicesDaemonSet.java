package io.harvesterhci.vgpu.kube.pcidevices;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.NodeSelectorTermBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.DaemonSetStatus;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.core.gpu.type.HostInterface;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.kube.scheduling.NodeRules;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Harvester's own controller, pcidevices-controller, as its DaemonSet shows it. */
public record PciDevicesDaemonSet(DaemonSet daemonSet) {
    /** The label selector for its DaemonSet and its pods. */
    public static final String SELECTOR = "app.kubernetes.io/name=harvester-pcidevices-controller";

    /** The name under which the API server knows its requests. */
    public static final String ACCOUNT = "system:serviceaccount:harvester-system:harvester-pcidevices-controller";

    /** It puts this on every VirtualMachineInstance. */
    public static final String INSTANCE_FINALIZER = "wrangler.cattle.io/virtual-machine-deletion";

    /** It puts this on every Node. */
    public static final String NODE_FINALIZER = "wrangler.cattle.io/node-remove";

    /** Tags 0.3 and 0.4 went with Harvester 1.3 and 1.4. */
    private static final Pattern TAG = Pattern.compile(":v?[01]\\.([0-9]{1,3})(?:\\.([0-9]{1,3}))?(?![0-9])[^/]*$");

    private static final NodeSelectorRequirement NOT_OURS =
            new NodeSelectorRequirement(Keys.OWNED_LABEL, "DoesNotExist", List.of());

    public static Optional<PciDevicesDaemonSet> in(Store<DaemonSet> daemonSets) {
        return daemonSets.list().stream()
                .min(Comparator.comparing(set -> ObjectName.of(set).toString()))
                .map(PciDevicesDaemonSet::new);
    }

    /** Why pcidevices runs on the node, or is about to. Agent and manager both go by this. */
    public static Optional<String> whyDueOn(Node node, Store<DaemonSet> daemonSets) {
        for (DaemonSet daemonSet : daemonSets.list()) {
            if (new PciDevicesDaemonSet(daemonSet).selects(node)) {
                return Optional.of("DaemonSet " + ObjectName.of(daemonSet) + " selects this node");
            }
        }
        return TakeOverStage.of(node) == TakeOverStage.HANDING_BACK
                ? Optional.of("ownedNodes no longer selects this node")
                : Optional.empty();
    }

    /**
     * Whether it would end a vGPU with these objects at once. It follows a disable, held or not, ignores a retype, and
     * may make a missing object anew as disabled.
     */
    public static boolean wouldRemove(Optional<SRIOVGPUDevice> gpu, Optional<VGPUDevice> slot) {
        return gpu.filter(found -> found.getSpec().enabled()).isEmpty()
                || slot.filter(found -> found.getSpec().enabled()).isEmpty();
    }

    /** From 1.8, or with a tag that is no version, it serves vendor-VFIO vGPUs through claims. Before, only mdevs. */
    public boolean usesClaims() {
        return !isBefore(8, 0);
    }

    /** Whether it takes a PCIDevice's resource name from {@link Keys#OVERRIDE_RESOURCE_ANNOTATION}. */
    public boolean followsOverrides() {
        return !isBefore(8, 0);
    }

    /** Whether it serves vGPUs of this interface. */
    public boolean knows(HostInterface hostInterface) {
        return hostInterface == (usesClaims() ? HostInterface.VENDOR_VFIO : HostInterface.MDEV_VF);
    }

    /** Whether it is of a Harvester before 1.minor.patch. A tag that is no version counts as new. */
    public boolean isBefore(int minor, int patch) {
        return pod().getContainers().stream()
                .flatMap(container ->
                        TAG.matcher(String.valueOf(container.getImage())).results())
                .map(tag -> new int[] {
                    Integer.parseInt(tag.group(1)), Integer.parseInt(requireNonNullElse(tag.group(2), "0"))
                })
                .anyMatch(version -> Arrays.compare(version, new int[] {minor, patch}) < 0);
    }

    /** Whether it has a pod due on the node once that is handed back. */
    public boolean wouldSelect(Node node) {
        return selects(node.edit()
                .editMetadata()
                .removeFromLabels(Keys.OWNED_LABEL)
                .endMetadata()
                .build());
    }

    /** Without one, its webhooks let everything pass. A DaemonSet that has no status yet may get some. */
    public boolean hasPods() {
        DaemonSetStatus status = daemonSet.getStatus();
        return status == null || requireNonNullElse(status.getDesiredNumberScheduled(), 1) > 0;
    }

    /** Whether it has a pod due on the node. Kubernetes' own taints pass, so they keep it off no node for long. */
    private boolean selects(Node node) {
        return NodeRules.selects(pod(), node)
                && NodeRules.repelling(pod(), node)
                        .allMatch(taint -> taint.getKey().startsWith("node.kubernetes.io/"));
    }

    /** Its affinity, changed to leave out the nodes that we own. Empty if it does so already. */
    public Optional<Affinity> affinityOffOurNodes() {
        Optional<List<NodeSelectorTerm>> terms = NodeRules.requiredTerms(pod());
        List<NodeSelectorTerm> narrowed = terms.isEmpty()
                ? List.of(new NodeSelectorTermBuilder()
                        .addToMatchExpressions(NOT_OURS)
                        .build())
                : terms.get().stream().map(PciDevicesDaemonSet::narrow).toList();
        if (terms.equals(Optional.of(narrowed))) {
            return Optional.empty();
        }
        return Optional.of(new AffinityBuilder(pod().getAffinity())
                .editOrNewNodeAffinity()
                .withNewRequiredDuringSchedulingIgnoredDuringExecution()
                .withNodeSelectorTerms(narrowed)
                .endRequiredDuringSchedulingIgnoredDuringExecution()
                .endNodeAffinity()
                .build());
    }

    /** The patch that takes out again what {@link #affinityOffOurNodes} has added. Empty if that is not there. */
    public Optional<ObjectNode> patchOntoOurNodes() {
        List<NodeSelectorTerm> terms = NodeRules.requiredTerms(pod()).orElse(List.of());
        List<NodeSelectorTerm> widened = terms.stream()
                .map(term -> term.edit()
                        .withMatchExpressions(term.getMatchExpressions().stream()
                                .filter(requirement -> !requirement.equals(NOT_OURS))
                                .toList())
                        .build())
                .toList();
        if (widened.equals(terms)) {
            return Optional.empty();
        }
        ObjectNode patch = Patches.against(daemonSet);
        ObjectNode affinity = patch.withObject("/spec/template/spec/affinity");
        String required = "requiredDuringSchedulingIgnoredDuringExecution";
        if (!terms.contains(new NodeSelectorTerm(List.of(NOT_OURS), List.of()))) {
            affinity.withObject("/nodeAffinity/" + required).set("nodeSelectorTerms", Patches.json(widened));
        } else if (pod().getAffinity()
                .getNodeAffinity()
                .getPreferredDuringSchedulingIgnoredDuringExecution()
                .isEmpty()) {
            // Without our requirement that term would be empty, and select no node in place of all.
            affinity.putNull("nodeAffinity");
        } else {
            affinity.withObject("/nodeAffinity").putNull(required);
        }
        return Optional.of(patch);
    }

    private static NodeSelectorTerm narrow(NodeSelectorTerm term) {
        boolean leavesOursOut =
                NodeRules.isEmpty(term) || term.getMatchExpressions().contains(NOT_OURS);
        return leavesOursOut
                ? term
                : term.edit().addToMatchExpressions(NOT_OURS).build();
    }

    private PodSpec pod() {
        return daemonSet.getSpec().getTemplate().getSpec();
    }
}
