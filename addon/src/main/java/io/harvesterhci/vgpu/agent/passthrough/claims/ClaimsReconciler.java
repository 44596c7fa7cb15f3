package io.harvesterhci.vgpu.agent.passthrough.claims;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.agent.context.PassTriggers;
import io.harvesterhci.vgpu.agent.device.DeviceServices;
import io.harvesterhci.vgpu.agent.device.holders.HolderQuery;
import io.harvesterhci.vgpu.agent.device.registry.DeviceRegistry;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.DeviceHolds;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimPlan;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimPlanner;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimUsage;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Plans for every claimed device, tells the kubelet what exists, takes the steps that are due, and reports. */
public record ClaimsReconciler(DeviceServices services, PassTriggers triggers) {
    private static final String SOURCE = "passthrough";

    public List<DeviceEntry> reconcile(ReconcilePass pass, List<Claim> claims) {
        Map<String, ClaimUsage> usages = usagesOf(pass, claims);
        Map<String, Finding> unpermitted = unpermitted(pass, claims);
        List<ClaimedDevice> devices = new ArrayList<>();
        for (Claim claim : claims) {
            ClaimPlan plan = ClaimPlanner.plan(
                    claim.state(),
                    requireNonNull(usages.get(claim.name())),
                    Optional.ofNullable(unpermitted.get(claim.name())));
            devices.add(new ClaimedDevice(claim, plan, services.holders(), triggers::passthrough));
        }
        List<ClaimedDevice> offered = new ArrayList<>(devices);
        offered.removeIf(device -> device.plan().offer() == ClaimPlan.Offer.NONE);
        services.registry().update(pass, SOURCE, List.copyOf(offered));

        List<DeviceEntry> entries = new ArrayList<>();
        for (ClaimedDevice device : devices) {
            Finding finding = device.plan()
                    .step()
                    .flatMap(step -> device.isLeaving()
                            ? takeUnderLock(pass, device, step, offered)
                            : device.claim().take(step))
                    .orElseGet(() -> findingOf(device));
            entries.add(report(
                    device, finding, requireNonNull(usages.get(device.claim().name()))));
        }
        return entries;
    }

    /** No allocation gets in between: the device leaves the registry before the lock is given up. */
    private Optional<Finding> takeUnderLock(
            ReconcilePass pass, ClaimedDevice device, ClaimPlan.Step step, List<ClaimedDevice> offered) {
        DeviceRegistry registry = services.registry();
        if (!registry.beginRemoval(device.id())) {
            return Optional.empty();
        }
        try {
            Optional<Finding> failure = device.claim().take(step);
            if (failure.isEmpty()) {
                offered.removeIf(other -> other.id().equals(device.id()));
                registry.update(pass, SOURCE, List.copyOf(offered));
            }
            return failure;
        } finally {
            registry.endRemoval(device.id());
        }
    }

    /** Whether a device is drained is asked first, so that the answer about its holders is the later one. */
    private Map<String, ClaimUsage> usagesOf(ReconcilePass pass, List<Claim> claims) {
        Set<String> toRemove = claims.stream()
                .filter(claim -> claim.state().mustLeave())
                .map(claim -> claim.openable().id())
                .collect(toSet());
        Set<String> drained = toRemove.stream()
                .filter(id -> services.registry().isDrained(pass, id))
                .collect(toSet());
        List<HolderQuery.Subject> subjects = claims.stream()
                .filter(claim -> claim.state().taken() && claim.state().bound())
                .map(claim -> new HolderQuery.Subject(
                        claim.openable(), List.of(claim.state().resourceName())))
                .toList();
        DeviceHolds holds = claims.isEmpty()
                ? DeviceHolds.FREE
                : services.holders().find(pass, new HolderQuery(subjects, toRemove, false));
        Map<String, ClaimUsage> usages = new HashMap<>();
        for (Claim claim : claims) {
            String id = claim.openable().id();
            Optional<Holder> groupHolder = claim.groupMates().stream()
                    .flatMap(mate -> holds.holderOf(mate).stream())
                    .findFirst();
            usages.put(claim.name(), new ClaimUsage(holds.on(id), groupHolder, drained.contains(id)));
        }
        return usages;
    }

    private Map<String, Finding> unpermitted(ReconcilePass pass, List<Claim> claims) {
        return services.permits()
                .check(pass, claims.stream().collect(toMap(Claim::name, Claim::permit)))
                .unpermitted();
    }

    private Finding findingOf(ClaimedDevice device) {
        String failure = services.registry().failures().get(device.resourceName());
        return failure != null && device.plan().finding().is(Reason.READY)
                ? Reason.NOT_REGISTERED.because("The kubelet does not have " + device.resourceName() + ": " + failure
                        + ". Check the kubelet, and the chart's agent.kubeletDir.")
                : device.plan().finding();
    }

    private static DeviceEntry report(ClaimedDevice device, Finding finding, ClaimUsage usage) {
        Claim claim = device.claim();
        boolean isOffered = device.plan().offer() != ClaimPlan.Offer.NONE;
        return new DeviceEntry(
                claim.kind(),
                claim.name(),
                claim.hostUse().map(HostUse::description).orElse(null),
                isOffered ? device.resourceName() : null,
                device.isHealthy(),
                isOffered && usage.hold().isPresent(),
                usage.holder().or(usage::groupHolder).map(Reports::entryOf).orElse(null),
                device.isLeaving(),
                claim.publish(finding, usage));
    }
}
