package io.harvesterhci.vgpu.manager.admission.vm;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.cluster.cache.PassthroughIntent;
import io.harvesterhci.vgpu.cluster.cache.TypeCatalogue;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import io.harvesterhci.vgpu.kubevirt.VmDevices;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Warns that a VM cannot start with the PCI and USB devices that a request adds. pcidevices would refuse it, but its
 * devices may be claimed, or its node may join, after it is written.
 */
record HostDeviceWarnings(ClusterCache cluster, TypeCatalogue catalogue) {
    Verdict judge(VmDevices before, VmDevices after) {
        List<VmDevices.Entry> entries = after.entries().stream()
                .filter(entry -> !catalogue.isVgpu(entry.resource()))
                .toList();
        List<VmDevices.Entry> stored = before.entries();
        boolean addsAny =
                after.entries().size() > stored.size() || entries.stream().anyMatch(entry -> !entry.isAmong(stored));
        if (entries.isEmpty() || !addsAny || !cluster.hasFeature(VGPUNode.PASSTHROUGH)) {
            return Verdict.ADMIT;
        }
        Map<String, List<String>> nodesByResource = claimedDevices();
        List<String> resources = entries.stream().map(VmDevices.Entry::resource).toList();
        return unknown(entries)
                .or(() -> repeated(entries))
                .or(() -> unclaimed(resources, nodesByResource))
                .or(() -> apart(resources, nodesByResource))
                .map(Verdict::warn)
                .orElse(Verdict.ADMIT);
    }

    private Optional<String> unknown(List<VmDevices.Entry> entries) {
        return entries.stream()
                .map(VmDevices.Entry::resource)
                .filter(resource -> !catalogue.isKnown(resource) && !isPinnedName(resource))
                .findFirst()
                .map(resource -> "No device has the resource \"" + resource
                        + "\", so this VM cannot start. Choose a deviceName from kubectl vgpu devices.");
    }

    private boolean isPinnedName(String resource) {
        return new PassthroughDevices(cluster)
                .named(resource.substring(resource.indexOf('/') + 1))
                .isPresent();
    }

    private static Optional<String> repeated(List<VmDevices.Entry> entries) {
        List<String> names = entries.stream().map(VmDevices.Entry::name).toList();
        return names.stream()
                .filter(name -> Collections.frequency(names, name) > 1)
                .findFirst()
                .map(name -> "The device \"" + name + "\" is listed twice, so this VM cannot start. Remove one entry.");
    }

    /** The siblings that admission has appended are claimed in a moment, under their own names. */
    private Optional<String> unclaimed(List<String> resources, Map<String, List<String>> nodesByResource) {
        PassthroughDevices devices = new PassthroughDevices(cluster);
        Set<String> ofSiblings = cluster.pciDevices().claims().list().stream()
                .flatMap(claim -> devices.named(Metadata.nameOf(claim)).stream())
                .filter(device -> PassthroughDevices.resourcesOf(device).anyMatch(resources::contains))
                .flatMap(device -> devices.siblingsOf(device).stream())
                .flatMap(PassthroughDevices::resourcesOf)
                .collect(toSet());
        return resources.stream()
                .filter(resource -> catalogue.isOfADevice(resource)
                        && !nodesByResource.containsKey(resource)
                        && !ofSiblings.contains(resource))
                .findFirst()
                .map(resource -> "No claimed device has the resource " + resource
                        + ", so this VM cannot start yet. Claim one with kubectl vgpu devices claim.");
    }

    private static Optional<String> apart(List<String> resources, Map<String, List<String>> nodesByResource) {
        List<String> claimed =
                resources.stream().filter(nodesByResource::containsKey).toList();
        Function<String, List<String>> nodesOf = resource -> nodesByResource.getOrDefault(resource, List.of());
        Predicate<String> hasAll = node -> claimed.stream()
                .allMatch(resource -> Collections.frequency(nodesOf.apply(resource), node)
                        >= Collections.frequency(claimed, resource));
        if (claimed.isEmpty() || nodesOf.apply(claimed.get(0)).stream().anyMatch(hasAll)) {
            return Optional.empty();
        }
        List<String> needs = claimed.stream()
                .distinct()
                .map(resource -> Collections.frequency(claimed, resource) + " of " + resource + " (on "
                        + Text.some(new TreeSet<>(nodesOf.apply(resource))) + ")")
                .toList();
        return Optional.of("No node has all of this VM's devices, so it cannot start: it needs " + Text.some(needs)
                + ". List each device once, and only those of one node.");
    }

    /** By resource: the node of each claimed device that has it. */
    private Map<String, List<String>> claimedDevices() {
        PassthroughDevices devices = new PassthroughDevices(cluster);
        Map<String, List<String>> nodes = new HashMap<>();
        for (PassthroughIntent intent : PassthroughIntent.allIn(cluster)) {
            Stream<String> resources = Stream.empty();
            if (intent.object() instanceof PCIDevice pci) {
                resources = Stream.concat(
                        devices.resourceOnceClaimed(pci).stream(), PassthroughDevices.resourceOf(pci).stream());
            } else if (intent.object() instanceof USBDevice usb) {
                resources = PassthroughDevices.resourceOf(usb).stream();
            }
            resources
                    .distinct()
                    .forEach(resource -> nodes.computeIfAbsent(resource, any -> new ArrayList<>())
                            .add(String.valueOf(intent.node())));
        }
        return nodes;
    }
}
