package io.harvesterhci.vgpu.manager.admission.vm;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.webhook.WebhookRequest;
import io.harvesterhci.vgpu.kubevirt.VmDevices;
import io.harvesterhci.vgpu.manager.vm.SiblingClaimer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Amends a VM or a new instance so that it gets exactly the PCI functions that it names, with the rest of their IOMMU
 * groups. No entry is ever renamed, moved or dropped.
 */
final class NamedDevices {
    private final PassthroughDevices devices;
    private final WebhookRequest request;
    private final boolean isStopped;
    private final List<VmDevices.Entry> stored;
    private final ObjectNode amended;
    private final Set<String> awaited = new TreeSet<>();

    NamedDevices(ClusterCache cluster, WebhookRequest request, boolean isStopped) {
        this.request = request;
        this.isStopped = isStopped;
        devices = new PassthroughDevices(cluster);
        stored = new VmDevices(request.before()).entries();
        amended = request.after().deepCopy();
    }

    /** The whole object, as it is to be. */
    ObjectNode amend() {
        List<VmDevices.Entry> written = entries();
        Set<String> awaitedBefore = SiblingClaimer.awaitedIn(annotationOn(request.before()));
        for (VmDevices.Entry entry : written) {
            boolean isNew = !entry.isAmong(stored);
            deviceOf(entry).ifPresent(device -> {
                if (isNew || isStopped || awaitedBefore.contains(entry.name())) {
                    pin(entry, device, isNew);
                }
                if (isNew && isVm() && isClaimed(device)) {
                    devices.siblingsOf(device).forEach(this::include);
                }
            });
        }
        if (!awaited.isEmpty()) {
            awaited.addAll(SiblingClaimer.awaitedIn(annotationOn(amended)));
            amended.withObject("/metadata/annotations", JsonNode.OverwriteMode.ALL, true)
                    .put(Keys.AWAITED_DEVICES_ANNOTATION, String.join(" ", awaited));
        }
        return amended;
    }

    /** An entry for a device that nobody has claimed may get a claimed one of that model, and so stays as it is. */
    private void pin(VmDevices.Entry entry, PCIDevice device, boolean isNew) {
        String resource = devices.resourceOnceClaimed(device).orElse(entry.resource());
        if (resource.equals(entry.resource())
                || isAskedFor(device, resource)
                || !(isClaimed(device) || isAboutToBeClaimed(device))) {
            return;
        }
        if (wouldBeAdmitted(device, resource)) {
            amended.withObject(entry.path()).put("deviceName", resource);
        } else if (isNew) {
            awaited.add(Metadata.nameOf(device));
        }
    }

    /** A running VM gains none, and keeps those that a manifest, applied again, does not list. */
    private void include(PCIDevice sibling) {
        String name = Metadata.nameOf(sibling);
        if (!isStopped && stored.stream().noneMatch(entry -> entry.name().equals(name))) {
            return;
        }
        String own = devices.resourceOnceClaimed(sibling).orElse(null);
        if (own == null) {
            return;
        }
        String resource = wouldBeAdmitted(sibling, own)
                ? own
                : PassthroughDevices.resourceOf(sibling).orElse(own);
        if (entries().stream()
                .noneMatch(entry ->
                        entry.name().equals(name) || (entry.resource().equals(own) && isItsAlone(sibling, own)))) {
            amended.withArray(new VmDevices(amended).path() + "/hostDevices", JsonNode.OverwriteMode.ALL, true)
                    .addObject()
                    .put("name", name)
                    .put("deviceName", resource);
        }
        if (!isClaimed(sibling) || !resource.equals(own)) {
            awaited.add(name);
        }
    }

    /** By its name, as Harvester's form writes it, or by a resource that is one device's own. */
    private Optional<PCIDevice> deviceOf(VmDevices.Entry entry) {
        String resource = entry.resource();
        return devices.named(entry.name())
                .filter(device -> PassthroughDevices.resourcesOf(device).anyMatch(resource::equals))
                .or(() -> devices.named(resource.substring(resource.indexOf('/') + 1))
                        .filter(device -> devices.resourceOnceClaimed(device).equals(Optional.of(resource))));
    }

    /** Two entries with one device's own resource could never both be served. */
    private boolean isAskedFor(PCIDevice device, String resource) {
        return isItsAlone(device, resource) && new VmDevices(amended).all().contains(resource);
    }

    private static boolean isItsAlone(PCIDevice device, String resource) {
        return resource.equals(PassthroughNames.pinned(resource, Metadata.nameOf(device)));
    }

    /** An instance may be made before the manager has claimed the siblings that its VM was given. */
    private boolean isAboutToBeClaimed(PCIDevice device) {
        return devices.canBeSpared(device)
                && devices.siblingsOf(device).stream()
                        .anyMatch(sibling -> isClaimed(sibling)
                                && entries().stream()
                                        .anyMatch(entry -> deviceOf(entry).equals(Optional.of(sibling))));
    }

    /** While pcidevices has a pod, it refuses a VM with a resource that no device has yet. */
    private boolean wouldBeAdmitted(PCIDevice device, String resource) {
        return !isVm()
                || !devices.cluster().coexistence().hasPciDevicesPods()
                || PassthroughDevices.resourceOf(device).equals(Optional.of(resource));
    }

    private boolean isClaimed(PCIDevice device) {
        return devices.claimOf(Metadata.nameOf(device)).isPresent();
    }

    private boolean isVm() {
        return request.kind().equals("VirtualMachine");
    }

    private List<VmDevices.Entry> entries() {
        return new VmDevices(amended).entries();
    }

    private static String annotationOn(JsonNode vm) {
        return vm.at("/metadata/annotations")
                .path(Keys.AWAITED_DEVICES_ANNOTATION)
                .asText("");
    }
}
