package io.harvesterhci.vgpu.cluster.doctor.finding;

import com.fasterxml.jackson.annotation.JsonValue;
import io.harvesterhci.vgpu.core.common.Text;

/** The chain from KubeVirt to a VM's vGPU or device, in the order in which to mend it. */
public enum ChainLink {
    KUBEVIRT("KubeVirt"),
    ADDON("Add-on"),
    MANAGER("Manager"),
    WEBHOOKS("Webhooks"),
    PCIDEVICES("pcidevices-controller"),
    AGENTS("Agents"),
    DRIVER("Driver"),
    GPUS("GPUs"),
    DEVICES("Devices"),
    PERMITS("Permit list"),
    KUBELET("Kubelet"),
    POOLS("Pools"),
    VMS("VMs");

    private final String title;

    ChainLink(String title) {
        this.title = title;
    }

    @JsonValue
    public String title() {
        return title;
    }

    public ClusterFinding fault(String subject, String reason, String message, String nextStep) {
        return finding(ClusterFinding.Severity.FAULT, subject, reason, message, nextStep);
    }

    public ClusterFinding note(String subject, String reason, String message, String nextStep) {
        return finding(ClusterFinding.Severity.NOTE, subject, reason, message, nextStep);
    }

    public ClusterFinding finding(
            ClusterFinding.Severity severity, String subject, String reason, String message, String nextStep) {
        return new ClusterFinding(this, severity, subject, reason, Text.line(message), Text.line(nextStep));
    }
}
