package io.harvesterhci.vgpu.cluster.doctor.device;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kubevirt.DeviceRequests;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds who holds a device: by its node's report, or where pcidevices serves it, by the VMs that run there. */
final class DeviceHolders {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final ClusterSnapshot snapshot;
    private final Map<ObjectName, VirtualMachine> vms;
    private final Map<String, List<VirtualMachineInstance>> holdingByNode;
    private final Set<String> stillHeld;

    DeviceHolders(ClusterSnapshot snapshot) {
        this.snapshot = snapshot;
        vms = snapshot.cluster().vms().byName();
        holdingByNode = snapshot.cluster()
                .instances()
                .sortedByName()
                .filter(instance -> !DeviceRequests.heldBy(instance).isEmpty())
                .collect(groupingBy(instance -> Lifecycle.nodeOf(instance).orElse("")));
        stillHeld = ReportedDevice.heldIn(snapshot.cluster()).stream()
                .map(ReportedDevice::name)
                .collect(toSet());
    }

    /** A node that is down corrects nothing, so a VM that has since ended is left out, if it can be seen. */
    Optional<Holder> asReported(DeviceObjects device) {
        return device.entry()
                .filter(entry -> !entry.kind().equals(DeviceEntry.NIC))
                .map(DeviceEntry::holder)
                .map(Reports::holderOf)
                .filter(holder -> stillHeld.contains(device.name()) || !canSee(holder));
    }

    /** A VM with a pooled resource counts as holding every such device, unless pcidevices has noted which it got. */
    Optional<Holder> amongVms(DeviceObjects device) {
        return device.resource()
                .filter(any -> device.isClaimed())
                .flatMap(resource -> holdingByNode.getOrDefault(device.node(), List.of()).stream()
                        .filter(instance -> DeviceRequests.heldBy(instance).contains(resource))
                        .map(ObjectName::of)
                        .filter(vm -> mayHave(vm, resource, device.name()))
                        .findFirst())
                .map(vm -> new Holder(vm.namespace(), "", vm.name()));
    }

    private boolean mayHave(ObjectName vm, String resource, String device) {
        String noted = Optional.ofNullable(vms.get(vm))
                .flatMap(found -> Metadata.annotation(found, Keys.ALLOCATION_ANNOTATION))
                .orElse("{}");
        try {
            List<JsonNode> lists = JSON.readTree(noted).findValues(resource);
            return lists.isEmpty()
                    || lists.stream()
                            .flatMap(JsonNode::valueStream)
                            .anyMatch(name -> name.asText().equals(device));
        } catch (JsonProcessingException e) {
            return true;
        }
    }

    private boolean canSee(Holder holder) {
        return holder.vm() != null
                && !snapshot.gaps().containsKey(VirtualMachineInstance.class)
                && snapshot.onlyNamespace().map(holder.namespace()::equals).orElse(true);
    }
}
