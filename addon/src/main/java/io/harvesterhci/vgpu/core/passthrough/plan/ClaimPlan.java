package io.harvesterhci.vgpu.core.passthrough.plan;

import io.harvesterhci.vgpu.core.common.Finding;
import java.util.Optional;

/** The next step for a claimed device, what the kubelet is told of it meanwhile, and what its claim says. */
public record ClaimPlan(Optional<Step> step, Offer offer, boolean leaving, Finding finding) {
    /** Each can be repeated, so the agent may be killed in the middle of any. */
    public enum Step {
        /** Keep the refusal on the claim. */
        SUSPEND,
        /** Note on the objects what is claimed, and under which name. */
        NOTE,
        /** Serve it under its next resource name from now on. */
        RENAME,
        /** Take it from the host's driver, and bind it to vfio-pci. */
        BIND,
        /** Give it back to the host, and then forget it. */
        RELEASE,
        /** Take our notes off the objects, which lets a deleted claim go. */
        FORGET
    }

    /** Its place in the kubelet's list. */
    public enum Offer {
        NONE,
        UNHEALTHY,
        HEALTHY
    }
}
