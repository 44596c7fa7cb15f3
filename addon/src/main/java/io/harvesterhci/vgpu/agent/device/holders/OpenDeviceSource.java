package io.harvesterhci.vgpu.agent.device.holders;

import io.harvesterhci.vgpu.core.device.DeviceHolds;
import io.harvesterhci.vgpu.core.device.Hold;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.host.kernel.DeviceOpeners;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the devices that a VM keeps open after its pod has gone, as after a forced deletion. The kubelet takes those
 * for free. A search reads every descriptor on the node, so it is made only for devices that may have been opened
 * since the last.
 */
final class OpenDeviceSource implements HolderSource {
    /** A device that the kubelet has been given may show neither a holder nor a process yet. */
    private static final Duration OPENING_TIME = Duration.ofMinutes(1);

    private enum SearchResult {
        OPEN,
        CLOSED
    }

    private final DeviceOpeners processes;
    private final InstantSource clock;
    private final Map<String, SearchResult> lastSearch = new HashMap<>();
    private final Map<String, Instant> grantedAt = new HashMap<>();

    OpenDeviceSource(DeviceOpeners processes, InstantSource clock) {
        this.processes = processes;
        this.clock = clock;
    }

    /** Those that are about to be removed are always searched for, since anyone on the node may have opened one. */
    @Override
    public synchronized DeviceHolds holds(ReconcilePass pass, HolderQuery query, DeviceHolds earlier) {
        query.toRemove().forEach(id -> lastSearch.remove(id, SearchResult.CLOSED));
        grantedAt.values().removeIf(at -> at.plus(OPENING_TIME).isBefore(clock.instant()));
        List<OpenableDevice> unassigned = new ArrayList<>();
        for (HolderQuery.Subject subject : query.subjects()) {
            if (earlier.holderOf(subject.id()).isPresent()) {
                lastSearch.remove(subject.id());
            } else if (lastSearch.get(subject.id()) == SearchResult.OPEN || isListedInFull(subject.id(), earlier)) {
                unassigned.add(subject.device());
            }
        }
        DeviceHolds holds = search(unassigned);
        for (OpenableDevice device : unassigned) {
            if (holds.find(device.id(), Hold.Kind.OPEN).isPresent()) {
                lastSearch.put(device.id(), SearchResult.OPEN);
            } else if (grantedAt.containsKey(device.id())) {
                lastSearch.remove(device.id());
            } else {
                lastSearch.put(device.id(), SearchResult.CLOSED);
            }
        }
        return holds;
    }

    /** Notes that the kubelet is giving the device away, and says who still has it open. */
    synchronized Optional<String> beforeGranting(OpenableDevice device) {
        DeviceHolds holds = search(List.of(device));
        lastSearch.remove(device.id(), SearchResult.CLOSED);
        grantedAt.put(device.id(), clock.instant());
        return holds.find(device.id(), Hold.Kind.OPEN).map(Hold::detail);
    }

    /** Forgets all other devices. */
    synchronized void retain(Set<String> deviceIds) {
        lastSearch.keySet().retainAll(deviceIds);
    }

    /** A kubelet that has just started lists no pods, so those still count as starting. */
    private static boolean isListedInFull(String deviceId, DeviceHolds earlier) {
        return earlier.whyUnknown().isEmpty()
                && earlier.find(deviceId, Hold.Kind.AWAITED).isEmpty();
    }

    /** If it fails, any device that may have been opened since the last counts as open. */
    private DeviceHolds search(List<OpenableDevice> devices) {
        List<OpenableDevice> doubtful = devices.stream()
                .filter(device -> device.openedBy() != null || lastSearch.get(device.id()) != SearchResult.CLOSED)
                .toList();
        Map<String, Hold> holds = new HashMap<>();
        List<OpenableDevice> toSearchFor =
                doubtful.stream().filter(device -> device.openedBy() == null).toList();
        try {
            processes.of(toSearchFor).forEach((id, process) -> holds.put(id, Hold.Kind.OPEN.of("process " + process)));
        } catch (IOException e) {
            doubtful.forEach(
                    device -> holds.put(device.id(), Hold.Kind.OPEN.of("some process, for all that can be seen")));
            Hold unknown = Hold.Kind.OPENER_UNKNOWN.of("cannot read the node's processes: " + e.getMessage());
            return DeviceHolds.of(holds).and(DeviceHolds.onAll(unknown));
        }
        doubtful.stream()
                .filter(device -> device.openedBy() != null)
                .forEach(device -> holds.put(device.id(), Hold.Kind.OPEN.of("VM " + device.openedBy())));
        return DeviceHolds.of(holds);
    }
}
