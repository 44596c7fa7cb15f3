package io.harvesterhci.vgpu.manager.admission.passthrough;

import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.cache.PassthroughDevices;
import io.harvesterhci.vgpu.cluster.cache.ReportedDevice;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.convert.VfSettingsJson;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.webhook.ObjectChange;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Judges a change to an SRIOVNetworkDevice. */
public final class NicRules {
    /** The field in which a PCI function says how many it can have is 16 bits wide. */
    private static final long MOST_VFS = 65_535;

    private final ClusterCache cluster;
    private final ObjectChange<SRIOVNetworkDevice> change;
    private final String node;
    private final Optional<DeviceEntry> report;

    private NicRules(ClusterCache cluster, ObjectChange<SRIOVNetworkDevice> change, String node) {
        this.cluster = cluster;
        this.change = change;
        this.node = node;
        report = ReportedDevice.find(cluster, node, DeviceEntry.NIC, change.name())
                .map(ReportedDevice::entry);
    }

    public static Verdict judge(ClusterCache cluster, ObjectChange<SRIOVNetworkDevice> change) {
        String node = change.before().orElseGet(change::latest).getSpec().nodeName();
        return ClaimedDevice.guardedNode(cluster, node)
                .map(found -> new NicRules(cluster, change, found).judge())
                .orElse(Verdict.ADMIT);
    }

    private Verdict judge() {
        return change.isDeletion()
                ? keepsVfsInUse("delete " + change.name())
                : keepsItsNic().and(this::judgeSettings).and(this::judgeCount);
    }

    /** One that its agent calls invalid may be repaired. */
    private Verdict keepsItsNic() {
        boolean moves = change.before().isPresent()
                && (change.alters(nic -> nic.getSpec().address())
                        || change.alters(nic -> nic.getSpec().nodeName()));
        return moves
                        && report.filter(entry -> Reports.says(entry, Reason.INVALID_SPEC))
                                .isEmpty()
                ? Verdict.refuse("spec.nodeName and spec.address cannot be changed, because the object stands for the"
                        + " NIC that it is named after. Undo that edit, and edit the object of the other NIC instead.")
                : Verdict.ADMIT;
    }

    private Verdict judgeSettings() {
        Function<SRIOVNetworkDevice, Optional<String>> settings =
                nic -> Metadata.annotation(nic, Keys.VF_SETTINGS_ANNOTATION);
        if (!change.alters(settings)) {
            return Verdict.ADMIT;
        }
        try {
            settings.apply(change.latest()).ifPresent(VfSettingsJson::parse);
            return Verdict.ADMIT;
        } catch (IllegalArgumentException e) {
            return Verdict.refuse("Cannot read " + Keys.VF_SETTINGS_ANNOTATION + ": " + e.getMessage() + ".");
        }
    }

    /** A change that waits can always be undone, by asking for the number that the NIC has. */
    private Verdict judgeCount() {
        long wanted = change.latest().getSpec().numVFs();
        if (!change.alters(nic -> nic.getSpec().numVFs()) || (wanted > 0 && wanted == vfs().size())) {
            return Verdict.ADMIT;
        }
        long most = Metadata.annotation(change.before().orElseGet(change::latest), Keys.TOTAL_VFS_ANNOTATION)
                .filter(text -> text.matches("[0-9]{1,5}"))
                .map(Long::parseLong)
                .orElse(MOST_VFS);
        if (wanted < 0 || wanted > most) {
            return Verdict.refuse("spec.numVFs is " + wanted + ". Set it to a number from 0 to " + most + ".");
        }
        return keepsVfsInUse("change the number of virtual functions of " + change.name());
    }

    private Verdict keepsVfsInUse(String action) {
        List<ClaimedDevice> vfs = vfs().stream()
                .flatMap(name -> ClaimedDevice.pci(cluster, node, name).stream())
                .toList();
        List<String> holders = vfs.stream()
                .flatMap(vf -> vf.holders().stream())
                .distinct()
                .sorted()
                .toList();
        List<String> claims = vfs().stream()
                .filter(name -> new PassthroughDevices(cluster).claimOf(name).isPresent())
                .toList();
        // One in its NIC's IOMMU group is protected merely for having that parent. The agent tells those apart.
        Optional<String> hostUse = vfs.stream()
                .filter(this::isAloneInItsGroup)
                .flatMap(vf -> vf
                        .reported()
                        .map(reported -> reported.entry().protection())
                        .map(use -> vf.name() + " is protected. " + use)
                        .stream())
                .findFirst();
        if (!holders.isEmpty()) {
            return refuseOrLetWait(
                    action,
                    "Its virtual functions are in use by " + Text.some(holders) + ".",
                    "Stop " + Text.some(holders) + " and delete their claims first");
        }
        if (!claims.isEmpty()) {
            return refuseOrLetWait(
                    action,
                    "Its virtual functions are claimed.",
                    "Delete PCIDeviceClaim " + Text.some(claims) + " first");
        }
        return hostUse.filter(any -> !change.isDeletion())
                .map(cause -> refuseOrLetWait(action, cause, "End that use first"))
                .orElse(Verdict.ADMIT);
    }

    private boolean isAloneInItsGroup(ClaimedDevice vf) {
        PassthroughDevices devices = new PassthroughDevices(cluster);
        return devices.named(vf.name()).stream()
                .flatMap(devices::restOfGroup)
                .findAny()
                .isEmpty();
    }

    private Verdict refuseOrLetWait(String action, String cause, String nextStep) {
        boolean canWait = cluster.servesPassthrough(node) && !change.isDeletion();
        if (canWait && Metadata.isSet(change.latest(), Keys.WHEN_IDLE_ANNOTATION)) {
            return Verdict.warn(cause + " The change waits until they are idle and released.");
        }
        String otherWay =
                ", or annotate this object with " + Keys.WHEN_IDLE_ANNOTATION + "=true to have the change wait.";
        return Verdict.refuse("Cannot " + action + ". " + cause + " " + nextStep + (canWait ? otherWay : "."));
    }

    /** The names of their PCIDevices. pcidevices leaves those of a disabled NIC in the list. */
    private List<String> vfs() {
        return change.before()
                .map(SRIOVNetworkDevice::getStatus)
                .filter(status -> !SRIOVNetworkDevice.DISABLED.equals(status.status()))
                .map(SRIOVNetworkDevice.Status::vfPCIDevices)
                .orElse(List.of());
    }
}
