package io.harvesterhci.vgpu.lab.harvester.stock.gpu;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import io.harvesterhci.vgpu.lab.harvester.stock.host.PciFunction;
import io.harvesterhci.vgpu.lab.harvester.stock.plugin.Offer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** From 1.8: a vGPU is a VF with a type set, and reaches VMs through a PCIDeviceClaim. */
public final class ClaimBackend implements Backend {
    private static final String CURRENT = "nvidia/current_vgpu_type";
    private static final String CREATABLE = "nvidia/creatable_vgpu_types";
    private static final Pattern TYPE_LINE = Pattern.compile("(?m)^ *([0-9]+) *: *(.+)$");

    private final Form form;
    private final LocalNode node;
    private final Cluster cluster;

    public ClaimBackend(Form form, LocalNode node) {
        this.form = form;
        this.node = node;
        this.cluster = node.cluster();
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

    /** Nothing, since a vGPU's claim is served like any other. */
    @Override
    public List<Offer> publish(List<PciFunction> functions, Round round) {
        return List.of();
    }

    private ObjectNode claim(ObjectNode pciDevice, ObjectNode device, PciFunction vf, String resource) {
        ObjectNode claim = Kind.CLAIM.named(Json.name(device));
        claim.withObject("/metadata/labels").put(Names.PARENT_LABEL, node.deviceName(vf.parentAddress()));
        claim.withObject("/metadata/annotations")
                .put(Names.SKIP_BINDING, "true")
                .put(Names.RESOURCE_OVERRIDE, resource);
        Json.addOwner(claim, pciDevice);
        Json.addOwner(claim, device);
        claim.putObject("spec")
                .put("address", vf.address())
                .put("nodeName", node.name())
                .put("userName", "admin");
        return claim;
    }
}
