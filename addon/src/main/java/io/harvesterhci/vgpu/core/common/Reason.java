package io.harvesterhci.vgpu.core.common;

import static java.util.stream.Collectors.toMap;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/** Why a device, a slot or a pool is in its state. The codes are part of the API, in conditions, Events and JSON. */
public enum Reason {
    READY("Ready", Severity.SETTLED),
    DISABLED("Disabled", Severity.SETTLED),
    GPU_DISABLED("GPUDisabled", Severity.SETTLED),
    VFS_OFF("VFsOff", Severity.SETTLED),
    GPU_FULL("CardFull", Severity.SETTLED),
    OUT_OF_SERVICE("OutOfService", Severity.SETTLED),
    SHARING_REFUSED("SharingRefused", Severity.SETTLED),
    GPU_UNHEALTHY("GPUUnhealthy", Severity.SETTLED),
    RECALLED("Recalled", Severity.SETTLED),
    RECLAIM_OFF("ReclaimOff", Severity.SETTLED),

    ENABLING("Enabling", Severity.WAITING),
    DISABLING("Disabling", Severity.WAITING),
    CHANGING_MODE("ChangingMode", Severity.WAITING),
    CHANGING_LAYOUT("ChangingLayout", Severity.WAITING),
    GPU_NOT_READY("GPUNotReady", Severity.WAITING),
    DRIVER_NOT_READY("DriverNotReady", Severity.WAITING),
    WAITING_FOR_PERMIT("WaitingForPermit", Severity.WAITING),
    WAITING_FOR_STOCK("WaitingForStock", Severity.WAITING),
    HOLDER_UNKNOWN("HolderUnknown", Severity.WAITING),
    STILL_OPEN("StillOpen", Severity.WAITING),

    IN_USE("InUse", Severity.FAULT),
    INVALID_SPEC("InvalidSpec", Severity.FAULT),
    UNKNOWN_TYPE("UnknownType", Severity.FAULT),
    NO_ROOM("NoRoom", Severity.FAULT),
    NO_KUBEVIRT("NoKubeVirt", Severity.FAULT),
    PERMIT_BLOCKED("PermitBlocked", Severity.FAULT),
    PERMIT_CONFLICT("PermitConflict", Severity.FAULT),
    NOT_REGISTERED("NotRegistered", Severity.FAULT),
    GPU_MISSING("GPUMissing", Severity.FAULT),
    NO_DRIVER("NoDriver", Severity.FAULT),
    FOREIGN_DRIVER("ForeignDriver", Severity.FAULT),
    PASSED_THROUGH("PassedThrough", Severity.FAULT),
    NO_SRIOV("NoSRIOV", Severity.FAULT),
    NO_IOMMU("NoIOMMU", Severity.FAULT),
    NO_VFIO("NoVFIO", Severity.FAULT),
    BIND_FAILED("BindFailed", Severity.FAULT),
    FATAL_XID("FatalXID", Severity.FAULT),
    QUERY_FAILED("QueryFailed", Severity.FAULT),
    TYPE_UNNAMED("TypeUnnamed", Severity.FAULT),
    MODE_UNSUPPORTED("ModeUnsupported", Severity.FAULT),
    MODE_BLOCKED("ModeBlocked", Severity.FAULT),
    MODE_FAILED("ModeFailed", Severity.FAULT),
    MIG_WITHOUT_INSTANCES("MIGWithoutInstances", Severity.FAULT),
    LAYOUT_IMPOSSIBLE("LayoutImpossible", Severity.FAULT),
    LAYOUT_BLOCKED("LayoutBlocked", Severity.FAULT),
    LAYOUT_FAILED("LayoutFailed", Severity.FAULT),
    SCRIPT_FAILED("ScriptFailed", Severity.FAULT),
    VFS_MISSING("VFsMissing", Severity.FAULT),
    NO_TYPES_OFFERED("NoTypesOffered", Severity.FAULT),
    CREATE_FAILED("CreateFailed", Severity.FAULT),
    REMOVE_FAILED("RemoveFailed", Severity.FAULT),
    UNREADABLE("Unreadable", Severity.FAULT),
    LOOKUP_FAILED("LookupFailed", Severity.FAULT),
    LABELS_NOT_WRITTEN("LabelsNotWritten", Severity.FAULT),
    NO_GPUS("NoGPUs", Severity.FAULT),
    OVERLAP("Overlap", Severity.FAULT),
    ADDS_ONLY("AddsOnly", Severity.FAULT),
    NOT_ADOPTED("NotAdopted", Severity.FAULT),
    WRITE_REFUSED("WriteRefused", Severity.FAULT),
    PROTECTED("Protected", Severity.FAULT),
    SUSPENDED("Suspended", Severity.FAULT),
    DEVICE_MISSING("DeviceMissing", Severity.FAULT),
    DEVICE_CHANGED("DeviceChanged", Severity.FAULT),
    REPLUGGED("Replugged", Severity.FAULT),
    GROUP_NOT_VIABLE("GroupNotViable", Severity.FAULT),
    SERVED_ELSEWHERE("ServedElsewhere", Severity.FAULT),
    VFS_FAILED("VFsFailed", Severity.FAULT);

    /** Whether a person should look. */
    public enum Severity {
        /** As it was asked to be. */
        SETTLED,
        /** On its way, or waiting for something that has its own condition. */
        WAITING,
        /** Unlikely to change until someone acts. */
        FAULT
    }

    private static final Map<String, Reason> BY_CODE =
            Arrays.stream(values()).collect(toMap(Reason::code, reason -> reason));

    private final String code;
    private final Severity severity;

    Reason(String code, Severity severity) {
        this.code = code;
        this.severity = severity;
    }

    public static Optional<Reason> ofCode(String code) {
        return Optional.ofNullable(BY_CODE.get(code));
    }

    public String code() {
        return code;
    }

    public Severity severity() {
        return severity;
    }

    public Finding because(String message) {
        return new Finding(this, message);
    }
}
