package io.harvesterhci.vgpu.core.passthrough.plan;

import io.harvesterhci.vgpu.core.device.Hold;
import io.harvesterhci.vgpu.core.device.Holder;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Who has a claimed device.
 *
 * @param groupHolder who has been given another function of its IOMMU group, and with it the whole group
 * @param drained the kubelet has had its time since the device was withdrawn
 */
public record ClaimUsage(List<Hold> holds, Optional<Holder> groupHolder, boolean drained) {
    public Optional<Holder> holder() {
        return find(Hold.Kind.ASSIGNED).map(Hold::holder);
    }

    /** The most telling reason not to take it away. */
    public Optional<Hold> hold() {
        return Stream.concat(holds.stream(), groupHolder.map(Hold.Kind.ASSIGNED::by).stream())
                .min(Comparator.comparing(Hold::kind));
    }

    /** The kubelet counts each resource apart, and would give such a device to a second VM. */
    Optional<Holder> holderUnderAnotherName(String resourceName) {
        return holder().filter(holder -> !resourceName.equals(holder.resourceName()));
    }

    Optional<Hold> find(Hold.Kind kind) {
        return holds.stream().filter(hold -> hold.kind() == kind).findFirst();
    }
}
