package io.harvesterhci.vgpu.cluster.doctor.finding;

import io.harvesterhci.vgpu.core.common.Reason;

/** Where in the chain a reason lies, and what to do about it. */
record NextStep(ChainLink link, String text) {
    static final NextStep UNKNOWN = new NextStep(ChainLink.GPUS, "Use the vgpu command of the add-on's own version.");

    static NextStep after(Reason reason, Audience reader) {
        return switch (reason) {
            case NO_KUBEVIRT -> new NextStep(ChainLink.KUBEVIRT, "Check the add-on's kubevirt values.");
            case WAITING_FOR_STOCK ->
                new NextStep(
                        ChainLink.PCIDEVICES,
                        "If this lasts, read the log of pcidevices-controller, or " + takeOver(reader));
            case DRIVER_NOT_READY ->
                new NextStep(
                        ChainLink.DRIVER, "Wait for the driver to load. If this lasts, read the driver pod's log.");
            case NO_DRIVER ->
                new NextStep(
                        ChainLink.DRIVER,
                        "Enable the nvidia-driver-toolkit add-on, or install NVIDIA's vGPU host driver.");
            case FOREIGN_DRIVER -> new NextStep(ChainLink.DRIVER, "Unload the other driver.");
            case BIND_FAILED, CREATE_FAILED, REMOVE_FAILED, UNREADABLE ->
                new NextStep(ChainLink.DRIVER, "Read the node's kernel log. The agent keeps trying.");
            case QUERY_FAILED, TYPE_UNNAMED, MODE_FAILED, LAYOUT_FAILED, SCRIPT_FAILED, VFS_MISSING ->
                new NextStep(
                        ChainLink.DRIVER,
                        "Read the driver pod's log, and stop whatever else has the GPU open. The agent keeps trying.");
            case NO_TYPES_OFFERED ->
                new NextStep(ChainLink.DRIVER, "Check that it is the vGPU host driver, and that nvidia-vgpu-mgr runs.");
            case WAITING_FOR_PERMIT -> new NextStep(ChainLink.PERMITS, "If this lasts, check the manager's pods.");
            case PERMIT_BLOCKED ->
                new NextStep(ChainLink.PERMITS, "Add those VMs' devices to KubeVirt's permittedHostDevices.");
            case PERMIT_CONFLICT ->
                new NextStep(
                        ChainLink.PERMITS,
                        "Remove that entry from permittedHostDevices, or set its externalResourceProvider.");
            case HOLDER_UNKNOWN, NOT_REGISTERED, LOOKUP_FAILED ->
                new NextStep(
                        ChainLink.KUBELET, "Check that the node's kubelet runs, and the add-on's agent.kubeletDir.");
            case NO_GPUS -> new NextStep(ChainLink.POOLS, "Check the pool's selectors.");
            case OVERLAP -> new NextStep(ChainLink.POOLS, "Narrow one of the pools, or set its priority.");
            case ADDS_ONLY -> new NextStep(ChainLink.POOLS, "Do that by hand, or " + takeOver(reader));
            case NOT_ADOPTED ->
                new NextStep(
                        ChainLink.POOLS,
                        reader.choose(
                                "Adopt them; --dry-run shows what would go. To keep them"
                                        + " beside the pool, set its otherVgpus to Keep.",
                                "Open the pool, and choose Adopt or Keep under \"Other vGPUs\"."));
            case WRITE_REFUSED ->
                new NextStep(ChainLink.POOLS, "Remove the cause that the refusal names. The manager keeps trying.");
            case PROTECTED,
                    SUSPENDED,
                    DEVICE_MISSING,
                    DEVICE_CHANGED,
                    REPLUGGED,
                    GROUP_NOT_VIABLE,
                    SERVED_ELSEWHERE,
                    VFS_FAILED -> new DeviceStep("NAME", false, reader).after(reason);
            default -> new NextStep(ChainLink.GPUS, onGpu(reason, reader));
        };
    }

    private static String takeOver(Audience reader) {
        return reader.choose("run kubectl vgpu take-over NODE", "take the node over.");
    }

    private static String onGpu(Reason reason, Audience reader) {
        return switch (reason) {
            case ENABLING, DISABLING, CHANGING_MODE, CHANGING_LAYOUT -> "Wait a moment.";
            case GPU_NOT_READY -> "Mend its GPU first.";
            case IN_USE -> "Stop that VM, or undo the edit.";
            case STILL_OPEN -> "Wait for that VM to end, or end its process on the node.";
            case INVALID_SPEC -> "Correct the object's spec.";
            case UNKNOWN_TYPE, NO_ROOM ->
                reader.choose(
                        "Make room on the GPU, or choose a type from kubectl vgpu types",
                        "Open it and choose one of the types that are offered, or remove another vGPU of the GPU.");
            case LABELS_NOT_WRITTEN -> "Correct the add-on's nodeLabels.featureDir.";
            case GPU_MISSING -> "Put the GPU back, or disable it.";
            case PASSED_THROUGH -> "End the passthrough, or disable the GPU.";
            case NO_SRIOV -> "Check the GPU's model and display mode.";
            case NO_IOMMU -> "Switch the IOMMU on, in the node's firmware and kernel.";
            case NO_VFIO -> "On the node, list the module in /etc/modules-load.d and run modprobe vfio_iommu_type1";
            case FATAL_XID -> "Stop its VMs, and reset the GPU or reboot the node.";
            case MODE_UNSUPPORTED -> "Choose another mode.";
            case MODE_BLOCKED, LAYOUT_BLOCKED -> "Disable the vGPUs that are in the way, or undo the change.";
            case MIG_WITHOUT_INSTANCES, LAYOUT_IMPOSSIBLE -> "Request GPU instances that fit, in the GPU's MIG layout.";
            default -> UNKNOWN.text;
        };
    }
}
