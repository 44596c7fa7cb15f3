package io.harvesterhci.vgpu.cluster.status;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cluster.cache.HeldVgpu;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A VM or pod that holds vGPUs or passed-through devices of a node, and so cannot be moved off it.
 *
 * @param reclaimed it has vGPUs, and all are reclaimed ones
 */
public record DrainBlocker(
        String holder, List<String> vgpus, List<String> types, boolean reclaimed, List<String> devices) {
    public static List<DrainBlocker> on(VGPUNode report, ClusterSnapshot snapshot) {
        Map<String, List<VGPUNode.SlotEntry>> slots = slotsByHolder(report, snapshot);
        Map<String, List<String>> devices = new ClusterDevices(snapshot, Audience.COMMAND_LINE)
                .on(Metadata.nameOf(report))
                .filter(device -> device.usedBy().isPresent())
                .collect(groupingBy(device -> device.usedBy().orElseThrow(), mapping(HostDevice::name, toList())));
        return Stream.concat(slots.keySet().stream(), devices.keySet().stream())
                .distinct()
                .sorted()
                .map(holder ->
                        of(holder, slots.getOrDefault(holder, List.of()), devices.getOrDefault(holder, List.of())))
                .toList();
    }

    /** A node that is down corrects nothing, so VMs that have since ended are left out, if they can be seen. */
    private static Map<String, List<VGPUNode.SlotEntry>> slotsByHolder(VGPUNode report, ClusterSnapshot snapshot) {
        Set<String> live =
                HeldVgpu.allIn(snapshot.cluster()).stream().map(HeldVgpu::slot).collect(toSet());
        boolean seesVms = !snapshot.gaps().containsKey(VirtualMachineInstance.class);
        Map<String, List<VGPUNode.SlotEntry>> byHolder = new HashMap<>();
        report.reportedGpus().stream().flatMap(gpu -> gpu.slots().stream()).forEach(slot -> {
            VGPUNode.VgpuEntry vgpu = slot.vgpu();
            String holder = vgpu == null ? null : GpuOverview.holderOf(vgpu);
            boolean canTell = seesVms && slot.name() != null && vgpu != null && vgpu.holder() != null;
            if (holder != null && (!canTell || live.contains(slot.name()))) {
                byHolder.computeIfAbsent(holder, key -> new ArrayList<>()).add(slot);
            }
        });
        return byHolder;
    }

    private static DrainBlocker of(String holder, List<VGPUNode.SlotEntry> slots, List<String> devices) {
        List<VGPUNode.VgpuEntry> vgpus =
                slots.stream().map(slot -> requireNonNull(slot.vgpu())).toList();
        Stream<String> names = slots.stream().map(slot -> requireNonNullElse(slot.name(), slot.address()));
        Stream<String> types = vgpus.stream().map(VGPUNode.VgpuEntry::type).distinct();
        boolean reclaimed = !vgpus.isEmpty() && vgpus.stream().allMatch(VGPUNode.VgpuEntry::reclaimed);
        return new DrainBlocker(holder, names.toList(), types.toList(), reclaimed, devices);
    }
}
