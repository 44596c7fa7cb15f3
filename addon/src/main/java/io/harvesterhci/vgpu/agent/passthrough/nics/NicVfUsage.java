package io.harvesterhci.vgpu.agent.passthrough.nics;

import static java.util.stream.Collectors.toSet;

import io.harvesterhci.vgpu.agent.device.holders.HolderFinder;
import io.harvesterhci.vgpu.agent.device.holders.HolderQuery;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.DeviceHolds;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Who has a NIC's virtual functions, in one pass. */
record NicVfUsage(PassthroughPass pass, HolderFinder holders, PciFunction nic, Set<String> claimed) {
    /** By their index. One that cannot be read is left out. */
    SortedMap<Integer, PciFunction> vfs() {
        SortedMap<Integer, PciFunction> vfs = new TreeMap<>();
        for (int index = 0; index < nic.vfs().size(); index++) {
            PciFunction vf = pass.look().inventory().at(nic.vfs().get(index)).orElse(null);
            if (vf != null) {
                vfs.put(index, vf);
            }
        }
        return vfs;
    }

    boolean isClaimed(PciAddress vf) {
        return claimed.contains(pass.nameOf(vf)) || isTaken(vf);
    }

    boolean isTaken(PciAddress function) {
        return pass.objects()
                .pciDevices()
                .get(pass.nameOf(function))
                .filter(PCIDevice::isTaken)
                .isPresent();
    }

    /** Whether the host, a pod or another plugin has it. Those set its address and trust as they go. */
    boolean isAnothers(PciFunction vf) {
        return !isClaimed(vf.address())
                && (whyIdleVfMustStay(vf).isPresent()
                        || holders.findAssigned(pass.timing())
                                .holderOf(vf.address().toString())
                                .isPresent());
    }

    /** Also one that does not exist now. */
    boolean isAnyTaken() {
        return pass.objects().pciDevices().list().stream()
                .flatMap(device -> Metadata.annotation(device, Keys.IDENTITY_ANNOTATION).stream())
                .anyMatch(nic::isParentOf);
    }

    /** Any one, which is enough for a report. */
    Optional<Holder> holder() {
        DeviceHolds holds = nic.vfs().isEmpty() ? DeviceHolds.FREE : holders.findAssigned(pass.timing());
        return nic.vfs().stream()
                .flatMap(vf -> holds.holderOf(vf.toString()).stream())
                .findFirst();
    }

    /** Asks every source, as a change of these functions needs. */
    DeviceHolds holdsOn(Collection<PciFunction> vfs) {
        List<HolderQuery.Subject> subjects = vfs.stream()
                .map(vf -> new OpenableDevice(vf.address().toString(), vf.iommuGroup(), null))
                .map(vf -> new HolderQuery.Subject(vf, List.of()))
                .toList();
        Set<String> ids = vfs.stream().map(vf -> vf.address().toString()).collect(toSet());
        return holders.find(pass.timing(), new HolderQuery(subjects, ids, true));
    }

    /** The kernel removes all of them to change their number. An unclaimed one is not offered, so none can be given. */
    Optional<Finding> whyVfsMustStay() {
        Collection<PciFunction> vfs = vfs().values();
        if (vfs.size() < nic.vfs().size()) {
            return Optional.of(Reason.UNREADABLE.because(
                    "Not every virtual function can be read, so all stay. See the kernel log."));
        }
        DeviceHolds holds = holdsOn(vfs);
        return vfs.stream()
                .flatMap(vf -> holds.on(vf.address().toString()).stream()
                        .map(hold -> hold.reason().because(waitsFor(vf, "is " + hold.description() + "."))))
                .findFirst()
                .or(() -> vfs.stream()
                        .flatMap(vf -> whyIdleVfMustStay(vf).stream())
                        .findFirst());
    }

    private Optional<Finding> whyIdleVfMustStay(PciFunction vf) {
        if (isClaimed(vf.address())) {
            return Optional.of(
                    Reason.IN_USE.because(waitsFor(vf, "is claimed. Release " + pass.nameOf(vf.address()) + ".")));
        }
        return pass.look()
                .ownUseOf(vf.address())
                .map(use -> Reason.PROTECTED.because(waitsFor(vf, "is the host's. " + use.description())))
                .or(() -> pass.otherPlugins().serving(vf, Optional.empty()));
    }

    private String waitsFor(PciFunction vf, String cause) {
        return "The NIC keeps its " + nic.vfs().size() + " virtual functions, because " + vf.address() + " " + cause
                + " To call the change off, set spec.numVFs to " + nic.vfs().size() + ".";
    }
}
