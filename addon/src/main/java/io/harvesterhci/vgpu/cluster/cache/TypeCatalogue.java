package io.harvesterhci.vgpu.cluster.cache;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cluster.pcidevices.PciDevicesObjects;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.gpu.naming.Spelling;
import io.harvesterhci.vgpu.core.gpu.type.HostInterface;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.type.Tier;
import io.harvesterhci.vgpu.kube.convert.Permits;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.kube.scheduling.ResourceAmounts;
import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import io.harvesterhci.vgpu.kubevirt.Permit;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The vGPU types of the cluster's GPUs, and the resources that are known to be right. */
public final class TypeCatalogue {
    private static final Pattern RECLAIMED_ENDING =
            Pattern.compile("[-_. ]?reclaim[a-z]{0,4}$", Pattern.CASE_INSENSITIVE);

    private final Store<Node> nodes;
    private final Optional<PermitList> permits;
    private final PciDevicesObjects devices;
    private final SortedSet<String> types = new TreeSet<>();
    /** Those of GPUs that list all that they have. Under vendor VFIO that takes an answer from nvidia-smi. */
    private final Set<String> typesOfFullLists = new LinkedHashSet<>();

    private final Map<ServedType, String> resourceByType = new LinkedHashMap<>();
    private final Map<String, ServedType> typeByResource = new HashMap<>();

    /** Read when first needed: a cluster has hundreds of devices a node. */
    private @Nullable Set<String> deviceResources;

    TypeCatalogue(
            Stream<VGPUNode.GpuEntry> gpus,
            Store<Node> nodes,
            Optional<PermitList> permits,
            PciDevicesObjects devices) {
        this.nodes = nodes;
        this.devices = devices;
        this.permits = permits;
        gpus.forEach(gpu -> {
            types.addAll(gpu.supportedTypes());
            if (gpu.mode() != null || !HostInterface.VENDOR_VFIO.code().equals(gpu.hostInterface())) {
                typesOfFullLists.addAll(gpu.supportedTypes());
            }
            gpu.vgpus().forEach(vgpu -> {
                resourceByType.put(Reports.typeOf(vgpu), vgpu.resourceName());
                typeByResource.put(vgpu.resourceName(), Reports.typeOf(vgpu));
            });
        });
        for (String name : types) {
            resourceByType.computeIfAbsent(
                    ServedType.regular(name),
                    type -> permits.map(list -> Permits.resourceIn(list, type)).orElseGet(() -> Names.resource(type)));
            resourceByType.computeIfAbsent(ServedType.reclaimed(name), Names::resource);
        }
        resourceByType.forEach((type, resource) -> typeByResource.putIfAbsent(resource, type));
    }

    public boolean isVgpu(String resource) {
        return isOfAGpu(resource) || (Names.looksLikeVgpu(resource) && !isOfADevice(resource));
    }

    /** Whether a whole PCI function or a USB device goes by this name, which an administrator may have chosen. */
    public boolean isOfADevice(String resource) {
        if (deviceResources == null) {
            deviceResources = PassthroughDevices.resourcesIn(devices);
        }
        return deviceResources.contains(resource);
    }

    /** Whether anything is known to go by this name. The permit list may give any, and so may another plugin. */
    public boolean isKnown(String resource) {
        return isOfAGpu(resource)
                || permits.stream().anyMatch(list -> list.lists(resource))
                || isOnANode(resource)
                || isOfADevice(resource);
    }

    /** Whether some GPU of the cluster has a type that goes, or would go, by this name. */
    public boolean isOfAGpu(String resource) {
        return typeByResource.containsKey(resource);
    }

    /** Whether a VM that lacks this resource waits for us, and not for some other plugin. */
    public boolean isOursToServe(String resource) {
        return isOfAGpu(resource) || (isVgpu(resource) && !isOnANode(resource));
    }

    public Set<String> types() {
        return Collections.unmodifiableSet(types);
    }

    /** A resource of no GPU's type stands for itself. */
    public ServedType typeOf(String resource) {
        return requireNonNullElseGet(typeByResource.get(resource), () -> ServedType.parse(resource));
    }

    public String resourceOf(ServedType type) {
        return requireNonNullElseGet(resourceByType.get(type), () -> Names.resource(type));
    }

    /** What to write instead of a resource that nothing provides and that is close to a GPU's type. */
    public Optional<String> correctionFor(String resource) {
        if (isKnown(resource)) {
            return Optional.empty();
        }
        String bare = RECLAIMED_ENDING.matcher(resource).replaceFirst("");
        UnaryOperator<String> right =
                type -> resourceOf(new ServedType(type, Tier.reclaimedIf(!bare.equals(resource))));
        List<String> ofModel =
                resource.startsWith("nvidia.com/") ? Spelling.ofSameModel(bare, typesOfFullLists) : List.of();
        String noSuchResource = "There is no vGPU resource \"" + resource + "\". ";
        Optional<String> meant = Spelling.meant(bare, types);
        if (meant.isPresent()) {
            return Optional.of(noSuchResource + "It is spelt \"" + right.apply(meant.get()) + "\".");
        }
        return ofModel.isEmpty()
                ? Optional.empty()
                : Optional.of(noSuchResource + "That GPU has: "
                        + ofModel.stream().map(right).collect(joining(", ")) + ".");
    }

    /** What to write instead of a permitted resource whose type the nodes serve under another name. */
    public Optional<String> otherNameFor(String resource) {
        if (isOfAGpu(resource) || Tier.ofName(resource) == Tier.RECLAIMED || isOnANode(resource)) {
            return Optional.empty();
        }
        return permits.stream()
                .flatMap(list -> types.stream()
                        .filter(type -> list.entryFor(new Permit(DeviceKind.MEDIATED, type, resource))
                                .isPresent()))
                .findFirst()
                .map(type -> "KubeVirt permits " + type + " under several names, and a node serves only one: \""
                        + resourceOf(ServedType.regular(type)) + "\", not \"" + resource + "\".");
    }

    private boolean isOnANode(String resource) {
        return nodes.list().stream()
                .anyMatch(node -> ResourceAmounts.capacity(node, resource).signum() > 0);
    }
}
