package io.harvesterhci.vgpu.view;

import io.harvesterhci.vgpu.model.Reason;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Where in the chain a reason lies, and what to do about it. */
record NextStep(Link link, String text, String inConsole, Set<Reason> reasons) {
    static final NextStep UNKNOWN = new NextStep(Link.GPUS, "Use the vgpu command of the add-on's own version.");

    private static final List<NextStep> ALL = List.of(
            new NextStep(
                    Link.GPUS,
                    "Wait a moment.",
                    Reason.ENABLING,
                    Reason.DISABLING,
                    Reason.CHANGING_MODE,
                    Reason.CHANGING_LAYOUT),
            new NextStep(Link.GPUS, "Mend its GPU's problem first.", Reason.GPU_NOT_READY),
            new NextStep(
                    Link.DRIVER,
                    "Wait for the driver to load. If this lasts, read the driver pod's log.",
                    Reason.DRIVER_NOT_READY),
            new NextStep(Link.PERMITS, "If this lasts, check the manager's pods.", Reason.WAITING_FOR_PERMIT),
            new NextStep(
                    Link.STOCK,
                    "If this lasts, read the log of pcidevices-controller, or take the node over with ownedNodes.",
                    Reason.WAITING_FOR_STOCK),
            new NextStep(
                    Link.KUBELET,
                    "Check that the node's kubelet runs, and the add-on's agent.kubeletDir.",
                    Reason.HOLDER_UNKNOWN,
                    Reason.NOT_REGISTERED,
                    Reason.LOOKUP_FAILED),
            new NextStep(Link.GPUS, "Stop that VM, or undo the edit.", Reason.IN_USE),
            new NextStep(Link.GPUS, "Wait for that VM to end, or end its process on the node.", Reason.STILL_OPEN),
            new NextStep(Link.GPUS, "Correct the object's spec.", Reason.INVALID_SPEC),
            new NextStep(
                    Link.GPUS,
                    "Choose a type from kubectl vgpu types, or make room on the GPU.",
                    "Open it and choose one of the types that are offered, or remove another vGPU of the GPU.",
                    Set.of(Reason.UNKNOWN_TYPE, Reason.NO_ROOM)),
            new NextStep(Link.GPUS, "Correct the add-on's nodeLabels.featureDir.", Reason.LABELS_NOT_WRITTEN),
            new NextStep(Link.KUBEVIRT, "Check the add-on's kubevirt values.", Reason.NO_KUBEVIRT),
            new NextStep(
                    Link.PERMITS, "Add those VMs' devices to KubeVirt's permittedHostDevices.", Reason.PERMIT_BLOCKED),
            new NextStep(
                    Link.PERMITS,
                    "Remove that entry from permittedHostDevices, or set its externalResourceProvider.",
                    Reason.PERMIT_CONFLICT),
            new NextStep(Link.GPUS, "Put the card back, or disable it.", Reason.GPU_MISSING),
            new NextStep(
                    Link.DRIVER,
                    "Enable the nvidia-driver-toolkit add-on, or install NVIDIA's vGPU host driver.",
                    Reason.NO_DRIVER),
            new NextStep(Link.DRIVER, "Unload the other driver.", Reason.FOREIGN_DRIVER),
            new NextStep(Link.GPUS, "End the passthrough, or disable the GPU.", Reason.PASSED_THROUGH),
            new NextStep(Link.GPUS, "Check the card's model and display mode.", Reason.NO_SRIOV),
            new NextStep(Link.GPUS, "Switch the IOMMU on, in the node's firmware and kernel.", Reason.NO_IOMMU),
            new NextStep(
                    Link.GPUS,
                    "Run modprobe vfio_iommu_type1 on the node, and list that module in /etc/modules-load.d.",
                    Reason.NO_VFIO),
            new NextStep(
                    Link.DRIVER,
                    "Read the node's kernel log. The agent keeps trying.",
                    Reason.BIND_FAILED,
                    Reason.CREATE_FAILED,
                    Reason.REMOVE_FAILED,
                    Reason.UNREADABLE),
            new NextStep(Link.GPUS, "Stop its VMs, and reset the GPU or reboot the node.", Reason.FATAL_XID),
            new NextStep(
                    Link.DRIVER,
                    "Read the driver pod's log, and stop whatever else has the GPU open. The agent keeps trying.",
                    Reason.QUERY_FAILED,
                    Reason.TYPE_UNNAMED,
                    Reason.MODE_FAILED,
                    Reason.LAYOUT_FAILED,
                    Reason.SCRIPT_FAILED,
                    Reason.VFS_MISSING),
            new NextStep(Link.GPUS, "Choose another mode.", Reason.MODE_UNSUPPORTED),
            new NextStep(
                    Link.GPUS,
                    "Disable the vGPUs that are in the way, or undo the change.",
                    Reason.MODE_BLOCKED,
                    Reason.LAYOUT_BLOCKED),
            new NextStep(
                    Link.GPUS,
                    "Request GPU instances that fit, in the card's MIG layout.",
                    Reason.MIG_WITHOUT_INSTANCES,
                    Reason.LAYOUT_IMPOSSIBLE),
            new NextStep(
                    Link.DRIVER,
                    "Check that it is the vGPU host driver, and that nvidia-vgpu-mgr runs.",
                    Reason.NO_TYPES_OFFERED),
            new NextStep(Link.POOLS, "Check the pool's selectors.", Reason.NO_GPUS),
            new NextStep(Link.POOLS, "Narrow one of the pools, or set its priority.", Reason.OVERLAP),
            new NextStep(Link.POOLS, "Do that by hand, or take the node over with ownedNodes.", Reason.ADDS_ONLY),
            new NextStep(
                    Link.POOLS,
                    "Remove the cause that the refusal names. The manager keeps trying.",
                    Reason.WRITE_REFUSED));

    private NextStep(Link link, String text, Reason... reasons) {
        this(link, text, text, Set.of(reasons));
    }

    String textFor(Reader reader) {
        return reader.choose(text, inConsole);
    }

    static Optional<NextStep> after(Reason reason) {
        return ALL.stream().filter(step -> step.reasons.contains(reason)).findFirst();
    }
}
