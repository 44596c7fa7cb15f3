package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.CardModel.Attachment;
import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import java.util.List;
import java.util.stream.Stream;

/** The sysfs directories of one card and its VFs. */
final class CardLayout {
    final Card card;
    private final Machine machine;
    private final VgpuManager manager;

    CardLayout(Machine machine, VgpuManager manager, Card card) {
        this.machine = machine;
        this.manager = manager;
        this.card = card;
    }

    Stream<PciDevice> devices() {
        return Stream.concat(Stream.of(card.physical), vfs().stream()).map(card::deviceOf);
    }

    List<PciFunction> mdevParents() {
        return switch (card.attachment) {
            case MDEV_ON_VFS ->
                vfs().stream().filter(vf -> card.deviceOf(vf).isOnHostDriver()).toList();
            case MDEV_ON_CARD -> isRegistered() ? List.of(card.physical) : List.of();
            case NONE, VENDOR_VFIO -> List.of();
        };
    }

    void fillBridge(Directory bridge) {
        Room room = new Room(machine, card);
        MdevLayout mdevs = new MdevLayout(machine, manager, card, room);
        bridge.directory(card.address(), directory -> {
            card.device.fill(directory, machine);
            sriov(directory);
            if (card.attachment == Attachment.MDEV_ON_CARD && isRegistered()) {
                mdevs.fill(directory, card.physical);
            }
        });
        for (PciFunction vf : vfs()) {
            bridge.directory(vf.address(), directory -> {
                card.deviceOf(vf).fill(directory, machine);
                directory.attribute("sriov_vf_msix_count", null, written -> {
                    throw new Errno(Code.EBUSY);
                });
                if (isLinked(vf)) {
                    directory.link("physfn", card.physical.path());
                }
                if (!card.deviceOf(vf).isOnHostDriver()) {
                    return;
                }
                if (card.attachment == Attachment.VENDOR_VFIO) {
                    new VendorVfioLayout(machine, manager, card, room).fill(directory, vf);
                } else {
                    mdevs.fill(directory, vf);
                }
            });
        }
    }

    /** A card's unbind takes a VF's links away before it waits for the vGPUs on it. */
    private boolean isLinked(PciFunction vf) {
        return !vf.equals(card.unbindingAt);
    }

    private boolean isRegistered() {
        return card.isOnNvidia() && (machine.modules == DriverState.READY || !card.vgpus.isEmpty());
    }

    /** A VF with a vGPU never goes missing, since that would take the vGPU without a word. */
    private List<PciFunction> vfs() {
        List<PciFunction> all = card.vfs();
        if (!machine.has(Fault.SOME_VFS_MISSING)) {
            return all;
        }
        return all.stream()
                .filter(vf ->
                        all.indexOf(vf) < all.size() / 2 || !card.vgpusOn(vf).isEmpty())
                .toList();
    }

    private void sriov(Directory directory) {
        CardModel.Identity identity = card.model.identity();
        if (identity.totalVfs() == 0) {
            return;
        }
        directory.text("sriov_totalvfs", identity.totalVfs());
        directory.text("sriov_offset", identity.vfOffset());
        directory.text("sriov_stride", 1);
        directory.text("sriov_vf_device", identity.deviceId());
        directory.attribute("sriov_numvfs", this::readVfCount, this::writeVfCount);
        vfs().stream()
                .filter(this::isLinked)
                .forEach(vf -> directory.link("virtfn" + card.virtuals.indexOf(vf), vf.path()));
    }

    private String readVfCount() throws Errno {
        machine.waitWhile(card.device::isLocked);
        return card.vfs().size() + "\n";
    }

    /** NVIDIA's driver leaves the switching to sriov-manage, so only a write that changes nothing succeeds. */
    private void writeVfCount(String text) throws Errno {
        int count = VgpuManager.number(text);
        Errno.throwIf(count > card.model.identity().totalVfs(), Code.ERANGE);
        machine.waitWhile(card.device::isLocked);
        Errno.throwIf(count != card.vfs().size(), Code.ENOENT);
    }
}
