package io.harvesterhci.vgpu.kube;

import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import io.harvesterhci.vgpu.kubevirt.Permit;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.harvesterhci.vgpu.model.HostInterface;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Reclaimed;

/** How a vGPU type appears in KubeVirt, which depends on the interface of its card. */
public final class Permits {
    private Permits() {}

    public static DeviceKind kindOf(HostInterface hostInterface) {
        return switch (hostInterface) {
            case MDEV_VF, MDEV_PF -> DeviceKind.MEDIATED;
            case VENDOR_VFIO -> DeviceKind.PCI;
        };
    }

    public static Permit of(HostInterface hostInterface, String pciId, String typeName, String resourceName) {
        DeviceKind kind = kindOf(hostInterface);
        return new Permit(kind, kind == DeviceKind.MEDIATED ? Reclaimed.regular(typeName) : pciId, resourceName);
    }

    /** The upper-case name if the cluster permits the type under that alone, since its VMs then ask for that. */
    public static String resourceIn(PermitList list, String typeName) {
        String usual = Names.resource(typeName);
        String old = Names.upperCaseResource(typeName);
        return list.lists(old) && !list.lists(usual) ? old : usual;
    }
}
