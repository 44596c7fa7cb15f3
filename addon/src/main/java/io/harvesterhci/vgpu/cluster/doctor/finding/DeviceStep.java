package io.harvesterhci.vgpu.cluster.doctor.finding;

import io.harvesterhci.vgpu.core.common.Reason;

/** What to do about a finding of a passed-through device or a NIC. */
record DeviceStep(String name, boolean isNic, Audience reader) {
    /** What does not depend on the kind of device lies where it does for a GPU. */
    NextStep after(Reason reason) {
        return switch (reason) {
            case NO_KUBEVIRT, WAITING_FOR_PERMIT, PERMIT_BLOCKED, PERMIT_CONFLICT, HOLDER_UNKNOWN, NOT_REGISTERED ->
                NextStep.after(reason, reader);
            case ENABLING, DISABLING, STILL_OPEN, NO_IOMMU, NO_VFIO ->
                new NextStep(ChainLink.DEVICES, NextStep.after(reason, reader).text());
            default -> new NextStep(ChainLink.DEVICES, isNic ? onNic(reason) : onClaim(reason));
        };
    }

    private String onClaim(Reason reason) {
        String release = reader.choose("run kubectl vgpu devices release " + name, "release it on the Devices page.");
        String claim = reader.choose("run kubectl vgpu devices claim " + name, "resume it on the Devices page.");
        return switch (reason) {
            case PROTECTED -> "End that use of it. If the host is to keep it, " + release;
            case SUSPENDED -> "Check that the host can spare it. Release it if not, or else " + claim;
            case DEVICE_MISSING -> "Put the device back. If it has moved or is gone for good, " + release;
            case DEVICE_CHANGED -> "Claim the device where it is now, and correct its VMs. Then " + release;
            case REPLUGGED -> "Restart that VM.";
            case GROUP_NOT_VIABLE ->
                "Put it in a slot with an IOMMU group of its own. Or, if the host can spare the group's other"
                        + " functions, " + reader.choose(claim, "choose \"Claim group\" on the Devices page.");
            case SERVED_ELSEWHERE -> "Take it out of the other plugin's configuration, or " + release;
            case IN_USE -> "Stop or switch off what uses it. The change then follows by itself.";
            case INVALID_SPEC -> "To claim it anew, first " + release;
            case BIND_FAILED, UNREADABLE, VFS_FAILED -> "Read the node's kernel log. The agent keeps trying.";
            default -> NextStep.UNKNOWN.text();
        };
    }

    private String onNic(Reason reason) {
        String count = reader.choose("with kubectl vgpu devices vfs " + name + " COUNT", "on the Devices page.");
        return switch (reason) {
            case PROTECTED -> "End that use of it, or set the count that it has " + count;
            case SERVED_ELSEWHERE -> "Take its VFs from the other plugin, or set the count that it has " + count;
            case PASSED_THROUGH -> "Release its PCI function, or set its count to 0 " + count;
            case SUSPENDED -> "Confirm or correct its count " + count;
            case DEVICE_MISSING, DEVICE_CHANGED ->
                "Put the NIC back. If it has moved or is gone for good, run kubectl delete sriovnetworkdevice " + name;
            case IN_USE -> "Stop the VMs that hold its VFs and release those, or set the count that it has " + count;
            case INVALID_SPEC -> "Correct its count or its VFs' settings " + reader.choose(count, "on its object.");
            case VFS_FAILED ->
                "Check that SR-IOV is on in the node's firmware, and read its kernel log. The agent keeps trying.";
            default -> onClaim(reason);
        };
    }
}
