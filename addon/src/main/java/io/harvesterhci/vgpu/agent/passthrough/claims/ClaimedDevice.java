package io.harvesterhci.vgpu.agent.passthrough.claims;

import io.harvesterhci.vgpu.agent.device.holders.HolderFinder;
import io.harvesterhci.vgpu.agent.device.registry.Device;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimPlan;
import io.harvesterhci.vgpu.deviceplugin.AllocationException;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A claimed device as one pass offers it to the kubelet. */
record ClaimedDevice(Claim claim, ClaimPlan plan, HolderFinder holders, Runnable onAllocation) implements Device {
    @Override
    public String id() {
        return claim.openable().id();
    }

    @Override
    public String resourceName() {
        return claim.permit().resourceName();
    }

    @Override
    public @Nullable Integer numaNode() {
        return claim.numaNode();
    }

    @Override
    public boolean isHealthy() {
        return plan.offer() == ClaimPlan.Offer.HEALTHY;
    }

    @Override
    public boolean isLeaving() {
        return plan.leaving();
    }

    @Override
    public Access open() throws AllocationException {
        try {
            if (!isHealthy()) {
                throw new IOException("it is unhealthy; its claim says why");
            }
            Access access = claim.open();
            Optional<String> opener = holders.openerBeforeGranting(claim.openable());
            if (opener.isPresent()) {
                throw new IOException("it is still open in " + opener.get());
            }
            return access;
        } catch (IOException e) {
            throw new AllocationException(claim.kind() + " " + claim.name() + ": " + e.getMessage());
        } finally {
            onAllocation.run();
        }
    }
}
