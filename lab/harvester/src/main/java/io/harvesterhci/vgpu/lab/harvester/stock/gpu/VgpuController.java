package io.harvesterhci.vgpu.lab.harvester.stock.gpu;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import io.harvesterhci.vgpu.lab.harvester.stock.host.PciFunction;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a VGPUDevice for each VF, and makes and removes vGPUs as they say. */
public final class VgpuController {
    private static final Logger LOG = LoggerFactory.getLogger(VgpuController.class);

    private final LocalNode node;
    private final Cluster cluster;
    private final Backend backend;

    public VgpuController(LocalNode node, Backend backend) {
        this.node = node;
        this.cluster = node.cluster();
        this.backend = backend;
    }

    public void reconcile(List<PciFunction> functions, Round round) {
        List<PciFunction> vfs = functions.stream().filter(PciFunction::isVf).toList();
        node.objectsWithout(Kind.VGPU, vfs).stream()
                .filter(device -> !hasEnabledParent(device))
                .forEach(gone -> round.attempt(() -> cluster.delete(gone)));
        vfs.stream().filter(backend::supports).forEach(vf -> round.attempt(() -> follow(objectFor(vf), vf)));
    }

    private ObjectNode objectFor(PciFunction vf) {
        return node.find(Kind.VGPU, vf.address()).orElseGet(() -> create(vf));
    }

    private boolean hasEnabledParent(ObjectNode device) {
        return node.find(Kind.GPU, Json.text(device, "/spec/parentGPUDeviceAddress"))
                .filter(Json::isEnabled)
                .isPresent();
    }

    /** Only a vGPU whose type can be read is adopted. Any other gets a disabled object, and so is removed. */
    private ObjectNode create(PciFunction vf) {
        ObjectNode device = node.newObject(Kind.VGPU, vf);
        device.withObject("/metadata/labels").put(Names.PARENT_LABEL, node.deviceName(vf.parentAddress()));
        device.putObject("spec")
                .put("address", vf.address())
                .put("nodeName", node.name())
                .put("parentGPUDeviceAddress", vf.parentAddress())
                .put(
                        "enabled",
                        backend.find(vf, "")
                                .filter(vgpu -> !vgpu.type().isEmpty())
                                .isPresent());
        return cluster.create(device);
    }

    /** A vGPU that exists is left alone while its object is enabled, even if the types differ. */
    private void follow(ObjectNode device, PciFunction vf) {
        String type = Json.text(device, "/status/configureVGPUTypeName");
        Optional<Backend.Vgpu> present = backend.find(vf, type);
        if (Json.isEnabled(device) && present.isEmpty()) {
            type = Json.text(device, "/spec/vGPUTypeName");
            String typeId = backend.creatableTypes(vf).get(type);
            if (typeId == null) {
                cluster.setStatus(device, status(vf, ""));
                throw new IllegalStateException(Json.name(device) + " cannot have the type \"" + type + "\"");
            }
            backend.create(device, vf, typeId);
            LOG.info("Made {} on {}", type, vf.address());
        } else if (!Json.isEnabled(device) && present.isPresent()) {
            backend.remove(device, vf, present.get());
            LOG.info("Removed the vGPU on {}", vf.address());
        }
        ObjectNode status = status(vf, type);
        // The type's name is recorded only now, so a conflict must not lose it.
        if (present.isEmpty() && status.has("uuid")) {
            cluster.mergeStatus(device, status);
        } else {
            cluster.setStatus(device, status);
        }
    }

    private ObjectNode status(PciFunction vf, String lastType) {
        ObjectNode status = Json.object();
        backend.find(vf, lastType)
                .ifPresent(vgpu -> status.put("vGPUStatus", "vGPUConfigured")
                        .put("uuid", vgpu.uuid())
                        .put("configureVGPUTypeName", vgpu.type()));
        backend.creatableTypes(vf)
                .forEach((type, id) -> status.withObject("/availableTypes").put(type, id));
        return status;
    }
}
