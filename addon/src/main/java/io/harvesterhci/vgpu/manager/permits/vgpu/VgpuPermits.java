package io.harvesterhci.vgpu.manager.permits.vgpu;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.TypeCatalogue;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.gpu.type.HostInterface;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.gpu.type.Tier;
import io.harvesterhci.vgpu.kube.convert.Permits;
import io.harvesterhci.vgpu.kube.convert.PoolSpecs;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.convert.SlotMetadata;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.scheduling.ResourceAmounts;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Permit;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.harvesterhci.vgpu.manager.permits.PermitSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Which vGPU types must be permitted. virt-handler deletes the vGPUs of a type that is not, even under running VMs, so
 * an entry is added on evidence and removed only when nothing may need it. A silent node's last report still counts.
 */
public record VgpuPermits(ClusterCache cluster) implements PermitSource {
    private record Request(ServedType type, String resourceName) {}

    @Override
    public Set<Permit> needed(PermitList list) {
        Map<String, Set<Request>> requestsByGpu = requestsByGpu(list);
        // On its own nodes pcidevices adds the entries, and ours only stay.
        List<GpuEntry> ownedGpus = cluster.reports().list().stream()
                .filter(report -> cluster.ownershipOf(Metadata.nameOf(report)).isOwner())
                .flatMap(report -> report.reportedGpus().stream())
                .toList();
        Set<Permit> needed = new TreeSet<>();
        ownedGpus.forEach(gpu -> needed.addAll(permitsFor(gpu, presentOrAskedOn(gpu, requestsByGpu))));
        cluster.reportedGpus().forEach(gpu -> needed.addAll(permitsFor(gpu, onDemandOn(gpu, list))));

        Set<String> kept = resourcesOf(requestsByGpu, gpu -> true);
        cluster.instances().list().forEach(instance -> kept.addAll(DeviceRequests.heldBy(instance)));
        kept.addAll(stillOnDemand(list));
        // A type that has moved to another interface leaves its old entry, unless some other GPU may still need that.
        needed.forEach(permit -> kept.remove(permit.resourceName()));
        kept.addAll(resourcesOnOtherGpus(ownedGpus, requestsByGpu));
        needed.addAll(oursAmong(list, kept::contains));

        if (!needed.containsAll(list.ours())) {
            needed.addAll(oursAmong(list, UnreportedVgpus.mayNeed(cluster, list)));
        }
        return needed;
    }

    /** A GPU that is off lists no types, so any that a VM names and no node serves counts too. */
    @Override
    public Set<String> offeredResources() {
        Stream<String> listed = cluster.reportedGpus()
                .flatMap(gpu -> gpu.supportedTypes().stream())
                .flatMap(type -> Stream.of(ServedType.regular(type), ServedType.reclaimed(type)))
                .map(Names::resource);
        Stream<String> unserved = cluster.vms().list().stream()
                .flatMap(vm -> DeviceRequests.of(vm).stream())
                .distinct()
                .filter(Names::looksLikeVgpu)
                .filter(resource -> cluster.nodes().list().stream()
                        .allMatch(
                                node -> ResourceAmounts.capacity(node, resource).longValue() == 0));
        return Stream.concat(listed, unserved).collect(toSet());
    }

    /** The entries of others on which vGPUs rely, on any node and whoever serves them. */
    @Override
    public Predicate<Permit> reliesOnDropped(PermitList newList) {
        Set<String> types = typesThatMayExist();
        Set<String> resources = resourcesInUse(types);
        return entry -> resources.contains(entry.resourceName())
                || types.stream()
                        .anyMatch(type -> entry.selectsMdevsOf(type)
                                && newList.external().stream().noneMatch(other -> other.selectsMdevsOf(type)));
    }

    /** A slot's spec counts too, for a GPU that cannot be seen now. */
    private Set<String> typesThatMayExist() {
        return Stream.concat(
                        cluster.reportedGpus().flatMap(GpuEntry::vgpus).map(VGPUNode.VgpuEntry::type),
                        cluster.slots().list().stream().flatMap(slot -> slot.getSpec().wantedType().stream()))
                .collect(toSet());
    }

    private Set<String> resourcesInUse(Set<String> types) {
        TypeCatalogue catalogue = cluster.typeCatalogue();
        Set<String> resources = new HashSet<>();
        types.forEach(type -> resources.add(catalogue.resourceOf(ServedType.regular(type))));
        cluster.reportedGpus().flatMap(GpuEntry::vgpus).forEach(vgpu -> resources.add(vgpu.resourceName()));
        cluster.instances().list().stream()
                .flatMap(instance -> DeviceRequests.heldBy(instance).stream())
                .filter(catalogue::isVgpu)
                .forEach(resources::add);
        return resources;
    }

    /** What the slots ask for, by the label that names their GPU. */
    private Map<String, Set<Request>> requestsByGpu(PermitList list) {
        Map<ServedType, String> usualResources = new HashMap<>();
        Map<String, Set<Request>> requests = new HashMap<>();
        for (VGPUDevice slot : cluster.slots().list()) {
            String gpu = slot.getMetadata().getLabels().get(Keys.PARENT_LABEL);
            for (ServedType type : typesOf(slot)) {
                String resource = Metadata.annotation(slot, Keys.RESOURCE_NAME_ANNOTATION)
                        .filter(noted -> Permits.namesOf(list, type).contains(noted))
                        .orElseGet(() -> usualResources.computeIfAbsent(type, key -> Permits.resourceIn(list, type)));
                requests.computeIfAbsent(gpu, key -> new HashSet<>()).add(new Request(type, resource));
            }
        }
        return requests;
    }

    /** The remembered type counts too: it is what comes back after a reboot if the spec cannot be followed. */
    private static List<ServedType> typesOf(VGPUDevice slot) {
        Optional<ServedType> remembered = Metadata.annotation(slot, Keys.DEVICE_TYPE_ANNOTATION)
                .map(name -> new ServedType(
                        name, Tier.reclaimedIf(SlotMetadata.reclaimOf(slot).current())));
        return Stream.concat(SlotMetadata.askedOf(slot).stream(), remembered.stream())
                .toList();
    }

    /** A type that the GPU does not offer is a mistake in a spec, and gets no entry. */
    private static List<Request> presentOrAskedOn(GpuEntry gpu, Map<String, Set<Request>> requestsByGpu) {
        Map<ServedType, Request> present = new HashMap<>();
        gpu.vgpus()
                .map(vgpu -> new Request(Reports.typeOf(vgpu), vgpu.resourceName()))
                .forEach(request -> present.put(request.type(), request));
        List<Request> requests = new ArrayList<>(present.values());
        if (gpu.name() != null) {
            for (Request asked : requestsByGpu.getOrDefault(Names.labelValue(gpu.name()), Set.of())) {
                if (gpu.supportedTypes().contains(asked.type().name()) && !present.containsKey(asked.type())) {
                    requests.add(asked);
                }
            }
        }
        return requests;
    }

    /** KubeVirt makes no pod for a type that is not permitted, and without a pod nothing asks for the vGPU. */
    private List<Request> onDemandOn(GpuEntry gpu, PermitList list) {
        return cluster.onDemandTypesOf(gpu).stream()
                .map(type -> new Request(type, Permits.resourceIn(list, type)))
                .toList();
    }

    /** None until the GPU's interface is known, which decides the form of an entry. */
    private static List<Permit> permitsFor(GpuEntry gpu, List<Request> requests) {
        Optional<HostInterface> hostInterface = HostInterface.ofCode(gpu.hostInterface());
        String pciId = gpu.pciId();
        if (hostInterface.isEmpty() || pciId == null) {
            return List.of();
        }
        return requests.stream()
                .map(request -> Permits.of(hostInterface.get(), pciId, request.type(), request.resourceName()))
                .toList();
    }

    /** A GPU lists no types for a while after a reboot, so these are known by their resources alone. */
    private List<String> stillOnDemand(PermitList list) {
        List<String> ours = list.ours().stream()
                .map(permit -> ServedType.parse(permit.resourceName()).name())
                .toList();
        return cluster.pools().pools().list().stream()
                .flatMap(pool -> PoolSpecs.of(pool).onDemandAmong(ours, cluster.hasFeature(VGPUNode.RECLAIM)).stream())
                .map(ServedType::toString)
                .toList();
    }

    /** What is asked of, or present on, the GPUs that pcidevices manages or whose interface is not known now. */
    private Set<String> resourcesOnOtherGpus(List<GpuEntry> ownedGpus, Map<String, Set<Request>> requestsByGpu) {
        Set<String> known = ownedGpus.stream()
                .filter(gpu -> gpu.hostInterface() != null)
                .flatMap(gpu -> Stream.ofNullable(gpu.name()))
                .map(Names::labelValue)
                .collect(toSet());
        Set<String> resources = resourcesOf(requestsByGpu, gpu -> !known.contains(gpu));
        for (VGPUNode report : cluster.reports().list()) {
            boolean isCompanion = cluster.ownershipOf(Metadata.nameOf(report)).isCompanion();
            report.reportedGpus().stream()
                    .filter(gpu -> isCompanion || gpu.hostInterface() == null)
                    .flatMap(GpuEntry::vgpus)
                    .forEach(vgpu -> resources.add(vgpu.resourceName()));
        }
        return resources;
    }

    private static Set<String> resourcesOf(Map<String, Set<Request>> requestsByGpu, Predicate<String> gpus) {
        return requestsByGpu.entrySet().stream()
                .filter(requests -> gpus.test(requests.getKey()))
                .flatMap(requests -> requests.getValue().stream().map(Request::resourceName))
                .collect(toCollection(HashSet::new));
    }

    private static List<Permit> oursAmong(PermitList list, Predicate<String> resources) {
        return list.ours().stream()
                .filter(permit -> resources.test(permit.resourceName()))
                .toList();
    }
}
