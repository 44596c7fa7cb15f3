package io.harvesterhci.vgpu.agent;

import static java.util.stream.Collectors.toSet;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.harvesterhci.vgpu.deviceplugin.Chooser;
import io.harvesterhci.vgpu.kube.PodMarks;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.model.DriverView;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.Numa;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Preference;
import io.harvesterhci.vgpu.model.Product;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.VgpuType;
import io.harvesterhci.vgpu.model.VmWish;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Answers the kubelet when it asks which vGPUs a VM should get. */
final class Advisor {
    private final Cluster cluster;
    private final Predicate<PciAddress> isNearNic;

    Advisor(Cluster cluster, Predicate<PciAddress> isNearNic) {
        this.cluster = cluster;
        this.isNearNic = isNearNic;
    }

    /** Takes the source of all of the node's offers. */
    Chooser chooserOf(String resourceName, Supplier<List<Offer>> offers) {
        return (available, mustInclude, size) -> {
            Set<String> free =
                    Stream.concat(available.stream(), mustInclude.stream()).collect(toSet());
            List<Offer> all = offers.get();
            List<Offer> held = all.stream()
                    .filter(offer -> offer.held() && !free.contains(offer.deviceId()))
                    .toList();
            List<Preference.Candidate> candidates = all.stream()
                    .filter(offer -> free.contains(offer.deviceId()))
                    .map(offer -> candidateOf(offer, held))
                    .toList();
            VmWish wish = Preference.dependsOnTheVm(candidates) ? wishOfNextPod(resourceName) : VmWish.NONE;
            return Preference.choose(candidates, Set.copyOf(mustInclude), size, wish);
        };
    }

    private Preference.Candidate candidateOf(Offer offer, List<Offer> held) {
        Gpu gpu = offer.gpu();
        List<Offer> beside = held.stream()
                .filter(other -> other.gpu().address().equals(gpu.address()))
                .toList();
        double heldMib = beside.stream()
                .mapToInt(other -> VgpuType.named("", other.identity().typeName())
                        .sizeMib()
                        .orElse(0))
                .sum();
        Integer wholeMib = Product.of(gpu, DriverView.UNASKED, Product.UNKNOWN).framebufferMib();
        return new Preference.Candidate(
                offer.deviceId(),
                gpu.address(),
                Numa.orFirst(gpu.numaNode()),
                wholeMib == null ? 0 : heldMib / wholeMib,
                isNearNic.test(gpu.address()),
                !Reclaimed.is(offer.resourceName())
                        && beside.stream().map(Offer::resourceName).anyMatch(Reclaimed::is),
                offer.withdrawn());
    }

    /** The kubelet names no pod. Of several that it has yet to start, the most demanding wish holds. */
    private VmWish wishOfNextPod(String resourceName) {
        List<VmWish> wishes = pods().stream()
                .filter(pod -> pod.getStatus() == null || pod.getStatus().getStartTime() == null)
                .filter(pod ->
                        !Launchers.isFinished(pod) && Launchers.resourcesOf(pod).anyMatch(resourceName::equals))
                .map(PodMarks::wishOf)
                .toList();
        return new VmWish(
                !wishes.isEmpty() && wishes.stream().allMatch(VmWish::shares),
                wishes.stream().anyMatch(VmWish::nearNic));
    }

    /** The kubelet may have seen the pod before our watch has. It admits no other pod while it waits for us. */
    private List<Pod> pods() {
        try {
            return cluster.allPodsQuickly().get();
        } catch (KubernetesClientException e) {
            return cluster.launchers().list();
        }
    }
}
