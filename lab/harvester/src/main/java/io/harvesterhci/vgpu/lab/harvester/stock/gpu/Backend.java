package io.harvesterhci.vgpu.lab.harvester.stock.gpu;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.host.PciFunction;
import io.harvesterhci.vgpu.lab.harvester.stock.plugin.Offer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How a release of stock makes vGPUs and brings them to VMs. Nothing here asks whether a VM holds one. */
public interface Backend {
    /** A vGPU as its VGPUDevice's status gives it. */
    record Vgpu(String uuid, String type) {}

    /** Whether the VF has the one interface that this release knows. */
    boolean supports(PciFunction vf);

    /** Ids by type name. */
    Map<String, String> creatableTypes(PciFunction vf);

    /** {@code lastType} is the type that the VGPUDevice recorded, for a host that cannot say. */
    Optional<Vgpu> find(PciFunction vf, String lastType);

    void create(ObjectNode device, PciFunction vf, String typeId);

    void remove(ObjectNode device, PciFunction vf, Vgpu vgpu);

    /** Permits in KubeVirt what the kubelet is to be offered, and returns it. */
    List<Offer> publish(List<PciFunction> functions, Round round);
}
