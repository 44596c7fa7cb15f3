package io.harvesterhci.vgpu.view;

import com.fasterxml.jackson.annotation.JsonValue;
import io.harvesterhci.vgpu.model.Text;

/** The chain from KubeVirt to a VM's vGPU, in the order in which to mend it. */
public enum Link {
    KUBEVIRT("KubeVirt"),
    ADDON("Add-on"),
    MANAGER("Manager"),
    WEBHOOKS("Webhooks"),
    STOCK("pcidevices-controller"),
    AGENTS("Agents"),
    DRIVER("Driver"),
    GPUS("GPUs"),
    PERMITS("Permit list"),
    KUBELET("Kubelet"),
    POOLS("Pools"),
    VMS("VMs");

    private final String title;

    Link(String title) {
        this.title = title;
    }

    @JsonValue
    public String title() {
        return title;
    }

    Problem fault(String subject, String reason, String message, String nextStep) {
        return finding(Problem.Severity.FAULT, subject, reason, message, nextStep);
    }

    Problem finding(Problem.Severity severity, String subject, String reason, String message, String nextStep) {
        return new Problem(this, severity, subject, reason, Text.line(message), Text.line(nextStep));
    }
}
