package io.harvesterhci.vgpu.manager.admission.vm;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.TypeCatalogue;
import io.harvesterhci.vgpu.core.gpu.type.HostInterface;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import io.harvesterhci.vgpu.kube.webhook.WebhookRequest;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.kubevirt.VmDevices;
import java.util.List;
import java.util.function.Predicate;

/** Amends the devices of a VirtualMachine or an instance, so that KubeVirt and Harvester can take them. */
public record VmMutator(ClusterCache cluster, WebhookRequest request) {
    public Verdict amend() {
        boolean isVm = request.kind().equals("VirtualMachine");
        boolean isStopped = !isVm
                || cluster.instances()
                        .find(request.name())
                        .filter(found -> !Lifecycle.hasEnded(found))
                        .isEmpty();
        ObjectNode object = new NamedDevices(cluster, request, isStopped).amend();
        VmDevices devices = new VmDevices(object);
        return setIfAmended(object, devices.path())
                .and(() -> setIfAmended(object, "/metadata/annotations"))
                .and(() -> isVm && mustMoveGpus(object, isStopped)
                        ? withGpusAsHostDevices(object)
                        : withOneRamfb(devices));
    }

    private Verdict setIfAmended(JsonNode object, String path) {
        return object.at(path).equals(request.after().at(path)) ? Verdict.ADMIT : Verdict.set(path, object.at(path));
    }

    /**
     * From 1.8 the mutator of pcidevices, which runs after ours, makes this move itself. With two or more entries its
     * patch does not apply, and the API server fails the request, be it only to halt the VM. Once it has no pod, only
     * Harvester's form needs the move, which shows no other list.
     */
    private boolean mustMoveGpus(JsonNode object, boolean isStopped) {
        VmDevices devices = new VmDevices(object);
        int gpus = object.at(devices.gpusPath()).size();
        if (gpus == 0 || !cluster.coexistence().usesClaims()) {
            return false;
        }
        if (cluster.coexistence().hasPciDevicesPods()) {
            return gpus > 1;
        }
        TypeCatalogue catalogue = cluster.typeCatalogue();
        Predicate<String> isInTheForm = resource -> catalogue.isOfAGpu(resource) || catalogue.isOfADevice(resource);
        List<VmDevices.Entry> entries = devices.entries();
        return isStopped
                && devices.gpus().stream().filter(isInTheForm).count() == gpus
                && entries.stream().map(VmDevices.Entry::name).distinct().count() == entries.size()
                && devices.inBothLists().isEmpty()
                && devices.gpusNeedNoDisplay(
                        resource -> !catalogue.isOfAGpu(resource) || isNeverMediated(catalogue.typeOf(resource)));
    }

    private boolean isNeverMediated(ServedType type) {
        return cluster.reportedGpus()
                .filter(gpu -> gpu.supportedTypes().contains(type.name())
                        || gpu.vgpus().anyMatch(vgpu -> vgpu.type().equals(type.name())))
                .allMatch(gpu -> HostInterface.VENDOR_VFIO.code().equals(gpu.hostInterface()));
    }

    private static Verdict withGpusAsHostDevices(JsonNode object) {
        String path = new VmDevices(object).path();
        ObjectNode devices = object.at(path).deepCopy();
        ArrayNode hostDevices = devices.withArray("/hostDevices", JsonNode.OverwriteMode.ALL, true);
        for (JsonNode entry : devices.remove("gpus")) {
            if (entry instanceof ObjectNode gpu) {
                gpu.remove("virtualGPUOptions");
            }
            hostDevices.add(entry);
        }
        return Verdict.set(path, devices)
                .and(() -> Verdict.warn("Moved gpus to hostDevices, where this Harvester keeps them."
                        + " They have no display options there."));
    }

    /** Leaves ramfb to one vGPU, if the request sets the {@code gpus} list and it is not so already. */
    private Verdict withOneRamfb(VmDevices after) {
        if (after.hasSameGpusAs(new VmDevices(request.before()))) {
            return Verdict.ADMIT;
        }
        return after.gpusWithOneRamfb(cluster.typeCatalogue()::isVgpu)
                .map(gpus -> Verdict.set(after.gpusPath(), gpus))
                .orElse(Verdict.ADMIT);
    }
}
