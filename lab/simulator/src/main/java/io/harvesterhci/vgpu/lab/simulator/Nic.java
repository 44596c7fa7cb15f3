package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A network card's physical function. Its VFs go with its driver. */
final class Nic extends NetFunction {
    private static final int RDMA_DEVICES = 8;

    final NicModel model;
    boolean linkUp = true;

    private final int index;
    private final List<NicVf> vfs = new ArrayList<>();

    /** While a write to {@code sriov_numvfs} waits for a VM. */
    private boolean removingVfs;

    Nic(PciFunction function, int index, NicModel model, String name) {
        super(function, model.ids(), index % 2, model.driver(), name);
        this.index = index;
        this.model = model;
        mac = "3c:fd:fe:00:00:%02x".formatted(index + 1);
    }

    @Override
    Nic nic() {
        return this;
    }

    @Override
    List<NicVf> vfs() {
        return List.copyOf(vfs);
    }

    @Override
    boolean isLocked() {
        return removingVfs || super.isLocked();
    }

    Optional<String> rdmaNameOf(NetFunction owner) {
        int number = RDMA_DEVICES * index + (owner instanceof NicVf vf ? vf.index + 1 : 0);
        return Optional.ofNullable(model.devicePrefix()).map(prefix -> prefix + number);
    }

    void addVfs(Machine machine, int count) {
        for (int number = 0; number < count; number++) {
            NicVf vf = new NicVf(this, number);
            vfs.add(vf);
            vf.addAsVf(machine);
            machine.drivers.welcome(vf);
        }
    }

    @Override
    void stop(Machine machine) {
        vfs.forEach(vf -> vf.removeAsVf(machine));
        vfs.clear();
        super.stop(machine);
    }

    @Override
    void fillOwn(Directory directory, Machine machine) {
        super.fillOwn(directory, machine);
        directory.text("sriov_totalvfs", model.sriov().total());
        directory.text("sriov_offset", model.sriov().offset());
        directory.text("sriov_stride", model.sriov().stride());
        directory.text("sriov_vf_device", model.sriov().device());
        directory.text("sriov_drivers_autoprobe", 1);
        directory.attribute("sriov_numvfs", () -> readVfCount(machine), text -> writeVfCount(machine, text));
        vfs.stream().filter(vf -> !vf.leaving).forEach(vf -> directory.link("virtfn" + vf.index, vf.path()));
    }

    void writeVfCount(Machine machine, String text) throws Errno {
        int count = VgpuManager.number(text);
        Errno.throwIf(count > model.sriov().total(), Code.ERANGE);
        machine.waitWhile(this::isLocked);
        if (count == vfs.size()) {
            return;
        }
        Errno.throwIf(!isOnHostDriver(), Code.ENOENT);
        if (count == 0) {
            removeVfs(machine);
        } else {
            Errno.throwIf(!vfs.isEmpty(), Code.EBUSY);
            addVfs(machine, count);
        }
        machine.changed("sriov_numvfs " + id() + " " + count);
    }

    private String readVfCount(Machine machine) throws Errno {
        machine.waitWhile(this::isLocked);
        return vfs.size() + "\n";
    }

    private void removeVfs(Machine machine) throws Errno {
        vfs().forEach(vf -> vf.checkIdle(machine, "a write to sriov_numvfs"));
        removingVfs = true;
        try {
            for (NicVf vf : vfs()) {
                vf.leaving = true;
                vf.stall(machine, vf::isOpen);
                vf.removeAsVf(machine);
                vfs.remove(vf);
            }
        } finally {
            removingVfs = false;
            machine.wake();
        }
    }
}
