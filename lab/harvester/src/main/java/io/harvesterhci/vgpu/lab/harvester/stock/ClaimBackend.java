package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** From 1.8: a vGPU is a VF with a type set, and reaches VMs through a PCIDeviceClaim. */
final class ClaimBackend implements Backend {
    private static final String CURRENT = "nvidia/current_vgpu_type";
    private static final String CREATABLE = "nvidia/creatable_vgpu_types";
    private static final Pattern TYPE_LINE = Pattern.compile("(?m)^ *([0-9]+) *: *(.+)$");

    private final Form form;
    private final LocalNode node;
    private final Cluster cluster;
    private final Permits permits;

    ClaimBackend(Form form, LocalNode node) {
        this.form = form;
        this.node = node;
        this.cluster = node.cluster();
        this.permits = new Permits(cluster);
    }

    @Override
    public boolean supports(PciFunction vf) {
        return vf.has(CURRENT);
    }

    @Override
    public Map<String, String> creatableTypes(PciFunction vf) {
        return TYPE_LINE
                .matcher(vf.read(CREATABLE))
                .results()
                .collect(Collectors.toMap(line -> line.group(2).strip(), line -> line.group(1)));
    }

    @Override
    public Optional<Vgpu> find(PciFunction vf, String lastType) {
        String typeId = vf.read(CURRENT);
        return typeId.equals("0") ? Optional.empty() : Optional.of(new Vgpu(typeId, lastType));
    }

    @Override
    public void create(ObjectNode device, PciFunction vf, String typeId) {
        String resource = form.resourceName(Json.text(device, "/spec/vGPUTypeName"));
        ObjectNode pciDevice = cluster.edit(
                node.find(Kind.PCI_DEVICE, vf.address()).orElseThrow(),
                edited -> edited.withObject("/metadata/annotations").put(Names.RESOURCE_OVERRIDE, resource));
        cluster.setStatus(pciDevice, pciDevice.withObject("/status").deepCopy().put("resourceName", resource));
        if (node.find(Kind.CLAIM, vf.address()).isEmpty()) {
            cluster.create(claim(pciDevice, device, vf, resource));
        }
        vf.write(CURRENT, typeId);
    }

    @Override
    public void remove(ObjectNode device, PciFunction vf, Vgpu vgpu) {
        node.find(Kind.CLAIM, vf.address()).ifPresent(cluster::delete);
        node.find(Kind.PCI_DEVICE, vf.address())
                .filter(pciDevice ->
                        !Json.annotation(pciDevice, Names.RESOURCE_OVERRIDE).isEmpty())
                .ifPresent(pciDevice -> cluster.edit(
                        pciDevice,
                        edited -> edited.withObject("/metadata/annotations").remove(Names.RESOURCE_OVERRIDE)));
        vf.write(CURRENT, "0");
    }

    /** Serves every claim for a vGPU, whoever made it, and whether or not its VF has a type. */
    @Override
    public List<Offer> publish(List<PciFunction> functions, Round round) {
        List<Offer> offers = new ArrayList<>();
        node.objects(Kind.CLAIM).stream()
                .filter(claim -> !Json.isDeleting(claim)
                        && claim.at("/metadata/annotations").has(Names.SKIP_BINDING))
                .forEach(claim -> round.attempt(() -> serve(claim, offers::add)));
        return offers;
    }

    private void serve(ObjectNode claim, Consumer<Offer> offers) {
        JsonNode status = cluster.find(Kind.PCI_DEVICE, Json.text(claim, "/metadata/ownerReferences/0/name"))
                .orElseThrow(
                        () -> new IllegalStateException("The first owner of " + Json.name(claim) + " is no PCIDevice"))
                .path("status");
        String resource = Json.text(status, "/resourceName");
        String override = Json.annotation(claim, Names.RESOURCE_OVERRIDE);
        offers.accept(new Offer(
                override.isEmpty() ? resource : override,
                Json.text(status, "/address"),
                Json.text(status, "/iommuGroup")));
        permits.addPciDevice(Json.text(status, "/vendorId") + ":" + Json.text(status, "/deviceId"), resource);
        if (!claim.at("/status/passthroughEnabled").asBoolean()) {
            cluster.setStatus(
                    claim,
                    Json.object()
                            .put("passthroughEnabled", true)
                            .put("kernelDriverToUnbind", Json.text(status, "/kernelDriverInUse")));
        }
    }

    private ObjectNode claim(ObjectNode pciDevice, ObjectNode device, PciFunction vf, String resource) {
        ObjectNode claim = Kind.CLAIM.named(Json.name(device));
        claim.withObject("/metadata/labels").put(Names.PARENT_LABEL, node.deviceName(vf.parentAddress()));
        claim.withObject("/metadata/annotations")
                .put(Names.SKIP_BINDING, "true")
                .put(Names.RESOURCE_OVERRIDE, resource);
        for (ObjectNode owner : List.of(pciDevice, device)) {
            claim.withArray("/metadata/ownerReferences")
                    .addObject()
                    .put("apiVersion", Json.text(owner, "/apiVersion"))
                    .put("kind", Json.text(owner, "/kind"))
                    .put("name", Json.name(owner))
                    .put("uid", Json.uid(owner));
        }
        claim.putObject("spec")
                .put("address", vf.address())
                .put("nodeName", node.name())
                .put("userName", "admin");
        return claim;
    }
}
