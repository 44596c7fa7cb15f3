package io.harvesterhci.vgpu.lab.harvester.stock.vm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import io.harvesterhci.vgpu.lab.harvester.kube.Round;
import io.harvesterhci.vgpu.lab.harvester.stock.common.DeviceList;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Finalizer;
import io.harvesterhci.vgpu.lab.harvester.stock.common.LocalNode;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Names;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Pods;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Records on VMs which devices they run with. The record stays when a VM stops. */
public final class VmController {
    private static final Finalizer FINALIZER = new Finalizer("wrangler.cattle.io/virtual-machine-deletion");

    private final LocalNode node;
    private final Cluster cluster;
    private final Pods pods;
    /** Versions of instances, since stock looks at one only when it changes. */
    private final Set<String> recorded = new HashSet<>();

    public VmController(LocalNode node, Pods pods) {
        this.node = node;
        this.cluster = node.cluster();
        this.pods = pods;
    }

    public void reconcile(Round round) {
        List<ObjectNode> instances = cluster.all(Kind.VMI);
        recorded.retainAll(instances.stream().map(Json::version).toList());
        for (ObjectNode instance : instances) {
            round.attempt(() -> FINALIZER.keep(cluster, instance, () -> release(instance)));
            if (isRunning(instance) && !recorded.contains(Json.version(instance))) {
                round.attempt(() -> {
                    cluster.find(Kind.VM, Json.key(instance)).ifPresent(vm -> annotate(vm, instance));
                    recorded.add(Json.version(instance));
                });
            }
        }
    }

    private void annotate(ObjectNode vm, ObjectNode instance) {
        if (Arrays.stream(DeviceList.values())
                .allMatch(list -> list.ofInstance(instance).isEmpty())) {
            if (!Json.annotation(vm, Names.ALLOCATION).isEmpty()) {
                cluster.edit(
                        vm, edited -> edited.withObject("/metadata/annotations").remove(Names.ALLOCATION));
            }
        } else if (isHere(instance)) {
            String text = Allocation.ofLauncher(instance, variables(instance), this::objectName)
                    .text();
            cluster.edit(
                    vm, edited -> edited.withObject("/metadata/annotations").put(Names.ALLOCATION, text));
        }
    }

    /** Any pod lets an instance go, so the renaming is lost if another node's pod is quicker. */
    private boolean release(ObjectNode instance) {
        cluster.find(Kind.VM, Json.key(instance))
                .filter(vm -> isHere(instance) && !Json.isDeleting(vm))
                .ifPresent(vm -> cluster.edit(vm, Allocation.ofVm(vm)::renameDevices));
        return true;
    }

    private Map<String, String> variables(ObjectNode instance) {
        return pods.exec(Json.namespace(instance), "kubevirt.io/created-by=" + Json.uid(instance), "compute", "env")
                .lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2)
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, second) -> first));
    }

    /** An id is the UUID of an mdev or the address of a PCI function. */
    private String objectName(String id) {
        return Stream.concat(node.objects(Kind.VGPU).stream(), node.objects(Kind.PCI_DEVICE).stream())
                .filter(device ->
                        id.equals(Json.text(device, "/status/uuid")) || id.equals(Json.text(device, "/status/address")))
                .map(Json::name)
                .findFirst()
                .orElse("");
    }

    private boolean isHere(ObjectNode instance) {
        return Json.text(instance, "/status/nodeName").equals(node.name());
    }

    private static boolean isRunning(ObjectNode instance) {
        return !Json.isDeleting(instance)
                && Json.text(instance, "/status/phase").equals("Running");
    }
}
