package io.harvesterhci.vgpu.agent.passthrough.nics;

import io.harvesterhci.vgpu.agent.passthrough.pass.HostChanges;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.DeviceHolds;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.VfSetting;
import io.harvesterhci.vgpu.kube.convert.VfSettingsJson;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Keeps each virtual function's MAC address and trust in its NIC's object, and gives them back to a new one. */
final class VfSettingsReconciler {
    /** Reading them takes a process, and nothing tells of a change. */
    private static final Duration READ_EVERY = Duration.ofMinutes(1);

    private record Reading(Instant at, SortedMap<Integer, PciFunction> vfs, Map<Integer, VfSetting> settings) {}

    private final HostChanges changes;
    private final Map<PciAddress, Reading> readings = new HashMap<>();
    private final Set<PciAddress> seen = new HashSet<>();

    /** The VFs that the last pass has made unhealthy for want of their settings, so that no VM is given one. */
    private Set<PciAddress> closed = Set.of();

    VfSettingsReconciler(HostChanges changes) {
        this.changes = changes;
    }

    /** Adds to {@code unset} each idle VF that lacks its settings, and returns what is wrong with the NIC's. */
    Optional<Finding> reconcile(
            PassthroughPass pass, SRIOVNetworkDevice object, NicVfUsage usage, Map<PciAddress, Finding> unset) {
        Optional<String> text = Metadata.annotation(object, Keys.VF_SETTINGS_ANNOTATION);
        SortedMap<Integer, VfSetting> stored;
        try {
            stored = VfSettingsJson.parse(text.orElse("{}"));
        } catch (IllegalArgumentException e) {
            return Optional.of(Reason.INVALID_SPEC.because("The annotation " + Keys.VF_SETTINGS_ANNOTATION
                    + " cannot be read: " + e.getMessage() + ". Correct it."));
        }
        try {
            Map<Integer, VfSetting> actual = read(pass, usage);
            SortedMap<Integer, VfSetting> wanted = adopt(pass, usage, stored, actual, text.isEmpty());
            if (text.isEmpty() || !wanted.equals(stored)) {
                pass.annotate(object, Keys.VF_SETTINGS_ANNOTATION, Optional.of(VfSettingsJson.text(wanted)));
            }
            return apply(pass, usage, wanted, actual, unset);
        } catch (IOException e) {
            Finding finding = Reason.VFS_FAILED.because(
                    "Could not read the MAC addresses and trust of the NIC's virtual functions: " + e.getMessage()
                            + ". Check that the node has nsenter and ip.");
            usage.vfs().forEach((index, vf) -> {
                if (stored.containsKey(index)
                        && !readings.containsKey(usage.nic().address())) {
                    unset.put(vf.address(), finding);
                }
            });
            return Optional.of(finding);
        }
    }

    void endPass(Set<PciAddress> unset) {
        closed = Set.copyOf(unset);
        readings.keySet().retainAll(seen);
        seen.clear();
    }

    private Map<Integer, VfSetting> read(PassthroughPass pass, NicVfUsage usage) throws IOException {
        PciAddress nic = usage.nic().address();
        seen.add(nic);
        SortedMap<Integer, PciFunction> vfs = usage.vfs();
        Reading last =
                readings.computeIfPresent(nic, (key, reading) -> reading.vfs().equals(vfs) ? reading : null);
        if (last == null || pass.timing().reached(last.at().plus(READ_EVERY))) {
            last = new Reading(pass.timing().now(), vfs, pass.host().nics().settingsOf(interfaceOf(usage)));
            readings.put(nic, last);
        }
        return last.settings();
    }

    /**
     * Takes in what somebody has set on the host, where the object has no wish. Some NICs also show an address that a
     * guest has chosen. An untrusted guest could not change one that we set, so that is taken only the first time.
     */
    private static SortedMap<Integer, VfSetting> adopt(
            PassthroughPass pass,
            NicVfUsage usage,
            SortedMap<Integer, VfSetting> stored,
            Map<Integer, VfSetting> actual,
            boolean firstTime) {
        SortedMap<Integer, VfSetting> wanted = new TreeMap<>(stored);
        usage.vfs().forEach((index, vf) -> {
            VfSetting found = actual.getOrDefault(index, VfSetting.NONE);
            boolean trusted = Boolean.TRUE.equals(found.trust());
            boolean keepsMac = found.mac() != null
                    && !VfSetting.NO_MAC.equals(found.mac())
                    && (firstTime || trusted || !usage.isClaimed(vf.address()))
                    && !pass.host().nics().isMadeUp(found.mac(), vf);
            VfSetting before = stored.getOrDefault(index, VfSetting.NONE);
            VfSetting after = before.orElse(new VfSetting(keepsMac ? found.mac() : null, trusted ? true : null));
            if (!after.equals(before) && !usage.isAnothers(vf)) {
                wanted.put(index, after);
            }
        });
        return wanted;
    }

    /** A change resets the VF, so a held one waits. No VM has one that a reboot has unbound, whatever is listed. */
    private Optional<Finding> apply(
            PassthroughPass pass,
            NicVfUsage usage,
            Map<Integer, VfSetting> wanted,
            Map<Integer, VfSetting> actual,
            Map<PciAddress, Finding> unset) {
        SortedMap<Integer, PciFunction> due = usage.vfs();
        Function<Integer, VfSetting> unmet =
                index -> wanted.getOrDefault(index, VfSetting.NONE).unmetBy(actual.getOrDefault(index, VfSetting.NONE));
        due.keySet().removeIf(index -> unmet.apply(index).equals(VfSetting.NONE));
        due.values().removeIf(usage::isAnothers);
        DeviceHolds holds = due.isEmpty() ? DeviceHolds.FREE : usage.holdsOn(due.values());
        List<Finding> failures = new ArrayList<>();
        due.forEach((index, vf) -> {
            boolean isUnbound = usage.isClaimed(vf.address()) && !vf.isPassedThrough();
            if (isUnbound || holds.on(vf.address().toString()).isEmpty()) {
                String what = "set the MAC address and trust of " + vf.address();
                Optional<Finding> failure = Optional.empty();
                if (vf.isPassedThrough() && !closed.contains(vf.address())) {
                    pass.timing().comeBackIn(Duration.ZERO);
                } else {
                    failure = changes.make(pass.timing(), what, Reason.VFS_FAILED, () -> {
                        readings.remove(usage.nic().address());
                        pass.host().nics().apply(interfaceOf(usage), index, unmet.apply(index));
                    });
                }
                failure.ifPresent(failures::add);
                unset.put(
                        vf.address(),
                        failure.orElse(Reason.ENABLING.because("The device is getting its MAC address and trust.")));
            }
        });
        return failures.stream().findFirst();
    }

    private static String interfaceOf(NicVfUsage usage) throws IOException {
        return usage.nic().interfaces().stream()
                .findFirst()
                .orElseThrow(() -> new IOException("the NIC has no network interface"));
    }
}
