package io.harvesterhci.vgpu.lab.harvester.stock.gpu;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Pods;
import io.harvesterhci.vgpu.lab.harvester.stock.host.PciFunction;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the node's SRIOVGPUDevices and its driver label, and switches VFs on and off. */
public final class GpuController {
    private static final Logger LOG = LoggerFactory.getLogger(GpuController.class);

    private final Form form;
    private final LocalNode node;
    private final Cluster cluster;
    private final Pods pods;

    public GpuController(Form form, LocalNode node, Pods pods) {
        this.form = form;
        this.node = node;
        this.cluster = node.cluster();
        this.pods = pods;
    }

    public void reconcile(List<PciFunction> functions, Round round) {
        List<PciFunction> gpus =
                functions.stream().filter(PciFunction::supportsSriov).toList();
        node.objectsWithout(Kind.GPU, gpus).forEach(gone -> round.attempt(() -> cluster.delete(gone)));
        for (PciFunction gpu : gpus) {
            round.attempt(() ->
                    node.find(Kind.GPU, gpu.address()).or(() -> create(gpu)).ifPresent(object -> follow(object, gpu)));
        }
        round.attempt(this::labelNode);
    }

    private Optional<ObjectNode> create(PciFunction gpu) {
        if (node.find(Kind.CLAIM, gpu.address()).isPresent()) {
            return Optional.empty();
        }
        ObjectNode object = node.newObject(Kind.GPU, gpu);
        object.putObject("spec")
                .put("address", gpu.address())
                .put("nodeName", node.name())
                .put("enabled", !gpu.vfAddresses().isEmpty());
        return Optional.of(cluster.create(object));
    }

    private void follow(ObjectNode object, PciFunction gpu) {
        boolean wanted = Json.isEnabled(object);
        if (wanted == gpu.vfAddresses().isEmpty()) {
            inDriverPod("test", "-e", "/tmp/ready");
            if (wanted && form.isAtLeast(Form.V1_7)) {
                forceMigMode(gpu.address());
            }
            LOG.info(inDriverPod("/usr/lib/nvidia/sriov-manage", wanted ? "-e" : "-d", gpu.address()));
        }
        ObjectNode status = Json.object();
        for (String address : gpu.vfAddresses()) {
            status.withArray("/vfAddresses").add(address);
            status.withArray("/vGPUDevices").add(node.deviceName(address));
        }
        cluster.setStatus(object, status);
    }

    private void forceMigMode(String address) {
        if (inDriverPod("nvidia-smi", "-i", address, "--query-gpu=mig.mode.current", "--format=csv,noheader")
                .equals("Disabled")) {
            LOG.info(inDriverPod("nvidia-smi", "-i", address, "-mig", "1"));
        }
    }

    private String inDriverPod(String... command) {
        return pods.exec(Names.NAMESPACE, "app=nvidia-driver-daemonset", "nvidia-driver-ctr", command);
    }

    private void labelNode() {
        boolean needed = !node.objects(Kind.GPU).isEmpty();
        cluster.edit(cluster.find(Kind.NODE, node.name()).orElseThrow(), edited -> {
            ObjectNode labels = edited.withObject("/metadata/labels");
            if (!needed) {
                labels.remove(Names.DRIVER_LABEL);
            } else if (!labels.has(Names.DRIVER_LABEL)) {
                labels.put(Names.DRIVER_LABEL, "true");
            }
        });
    }
}
