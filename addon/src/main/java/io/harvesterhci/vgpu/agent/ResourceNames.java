package io.harvesterhci.vgpu.agent;

import static java.util.stream.Collectors.toMap;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Permits;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.harvesterhci.vgpu.model.Names;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the name under which this node serves a type. Harvester upper-cased resource names up to 1.5.0, and VMs and the
 * kubelet have stored them, so a node that we take over goes on with the spelling that it has.
 */
final class ResourceNames {
    private final Cluster cluster;

    ResourceNames(Cluster cluster) {
        this.cluster = cluster;
    }

    Map<String, String> of(Set<String> typeNames) {
        return typeNames.stream().collect(toMap(type -> type, this::of));
    }

    /** The first source that knows just one of the two spellings decides. */
    private String of(String typeName) {
        String usual = Names.resource(typeName);
        String old = Names.upperCaseResource(typeName);
        if (usual.equals(old)) {
            return usual;
        }
        return Stream.of(askedForByPods(), knownToKubelet(), noted())
                .map(names -> names.filter(name -> name.equals(usual) || name.equals(old))
                        .distinct()
                        .toList())
                .filter(names -> names.size() == 1)
                .map(names -> names.get(0))
                .findFirst()
                .or(() -> cluster.kubeVirt().list().stream()
                        .findFirst()
                        .map(kubeVirt -> Permits.resourceIn(new PermitList(kubeVirt), typeName)))
                .orElse(usual);
    }

    private Stream<String> askedForByPods() {
        return cluster.launchers().list().stream()
                .filter(pod -> !Launchers.isFinished(pod))
                .flatMap(Launchers::resourcesOf);
    }

    /** A resource stays in a node's capacity for five minutes after its plugin has gone. */
    private Stream<String> knownToKubelet() {
        return cluster.neighbours().node().list().stream()
                .flatMap(node -> Stream.ofNullable(node.getStatus()))
                .flatMap(status -> status.getCapacity().entrySet().stream())
                .filter(amount -> amount.getValue().getNumericalAmount().signum() > 0)
                .map(Map.Entry::getKey);
    }

    private Stream<String> noted() {
        return cluster.slots().list().stream()
                .flatMap(slot -> Metadata.annotation(slot, Keys.RESOURCE_NAME_ANNOTATION).stream());
    }
}
