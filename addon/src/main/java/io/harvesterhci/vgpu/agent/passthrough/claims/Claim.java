package io.harvesterhci.vgpu.agent.passthrough.claims;

import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.agent.device.registry.Device;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimPlan;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimState;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimUsage;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.kubevirt.Permit;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A claimed device in one pass. {@link ClaimsReconciler} does for it all that PCI and USB have in common. */
public interface Claim {
    /** The kind of its device's object, as a {@link DeviceEntry} names it. */
    String kind();

    /** That of its device's object. */
    String name();

    ClaimState state();

    Optional<HostUse> hostUse();

    Permit permit();

    OpenableDevice openable();

    /** The ids of the other functions that a VM gets with it. */
    List<String> groupMates();

    @Nullable
    Integer numaNode();

    /** Reads the host anew, on the kubelet's thread. Fails if the pod must not have the device. */
    Device.Access open() throws IOException;

    /** Takes the step, and returns why that has failed. */
    Optional<Finding> take(ClaimPlan.Step step);

    /** Writes its statuses, and returns their conditions. */
    List<Condition> publish(Finding finding, ClaimUsage usage);
}
