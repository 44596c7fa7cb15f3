package io.harvesterhci.vgpu.kube;

import io.harvesterhci.vgpu.kubevirt.DeviceKind;
import io.harvesterhci.vgpu.kubevirt.Permit;
import io.harvesterhci.vgpu.model.HostInterface;
import io.harvesterhci.vgpu.model.Names;

/** How a vGPU type appears in KubeVirt, which depends on the interface of its card. */
public final class Permits {
    private Permits() {}

    public static DeviceKind kindOf(HostInterface hostInterface) {
        return switch (hostInterface) {
            case MDEV_VF, MDEV_PF -> DeviceKind.MEDIATED;
            case VENDOR_VFIO -> DeviceKind.PCI;
        };
    }

    public static Permit of(HostInterface hostInterface, String pciId, String typeName) {
        DeviceKind kind = kindOf(hostInterface);
        return new Permit(kind, kind == DeviceKind.MEDIATED ? typeName : pciId, Names.resource(typeName));
    }
}
