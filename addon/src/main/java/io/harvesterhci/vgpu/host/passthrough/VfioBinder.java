package io.harvesterhci.vgpu.host.passthrough;

import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.KernelDrivers;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.host.fs.HostException;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.SysfsDirectory;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves one PCI function between its host driver and vfio-pci, and reads the result back. It never gives vfio-pci an
 * id, with which that would also take every driverless function of the same model.
 */
public final class VfioBinder {
    private static final Logger LOG = LoggerFactory.getLogger(VfioBinder.class);
    private static final String VFIO_PCI = "vfio-pci";
    private static final String UNBIND_LOCK = "unbindLock";

    private final HostFiles files;
    private final HostTools tools;
    private final SysfsDirectory vfioPci;

    VfioBinder(HostFiles files, HostTools tools) {
        this.files = files;
        this.tools = tools;
        vfioPci = new SysfsDirectory(files, "sys/bus/pci/drivers/" + VFIO_PCI);
    }

    /** Nothing else on a Harvester node loads them once pcidevices has left it. */
    public void loadModules() throws IOException {
        if (vfioPci.list().isEmpty()) {
            tools.modprobe(VFIO_PCI);
        }
        if (!files.list("sys/module").contains("vfio_iommu_type1")) {
            tools.modprobe("vfio_iommu_type1");
        }
    }

    public void bind(PciAddress address) throws IOException, HostException {
        if (!setUnbindLock(address, "1")) {
            throw new HostException(
                    Reason.BIND_FAILED,
                    "A program on the node has the GPU open, so NVIDIA's driver does not let go of it."
                            + " Stop DCGM, nvidia-persistenced or whatever else uses it there.");
        }
        SysfsDirectory function = SysfsDirectory.pci(files, address);
        function.write("driver_override", VFIO_PCI);
        if (!isBound(address)) {
            unbind(address);
            // Unlike drivers_probe, this file tells why it has failed.
            vfioPci.write("bind", address.toString());
        }
        if (!isBound(address)) {
            throw new IOException("the kernel took the request, but vfio-pci does not have the device");
        }
        LOG.info("Bound {} to vfio-pci", address);
    }

    /** Has the kernel choose the driver, since what an object remembers of that may be wrong. False if none came. */
    public boolean release(PciFunction function) throws IOException {
        PciAddress address = function.address();
        setUnbindLock(address, "0");
        clearOverride(address);
        probe(address);
        if (isBound(address)) {
            // pcidevices has given vfio-pci the id of its model, until the next boot.
            vfioPci.write("remove_id", function.vendorId() + " " + function.deviceId());
            probe(address);
        }
        if (isBound(address)) {
            throw new IOException("the kernel has given the device to vfio-pci again");
        }
        LOG.info("Gave {} back to the host", address);
        return SysfsDirectory.pci(files, address).link("driver").isPresent();
    }

    /** It stays bound. pcidevices knows no override, and could not give such a function back to its driver. */
    public void clearOverride(PciAddress address) throws IOException {
        SysfsDirectory.pci(files, address).write("driver_override", "\n");
    }

    /** What a VM would open now. Empty unless it is bound. */
    public Optional<Integer> groupIfBound(PciAddress address) throws IOException {
        return isBound(address) ? SysfsDirectory.pci(files, address).numberedLink("iommu_group") : Optional.empty();
    }

    /**
     * NVIDIA's vGPU driver grants this lock only while nothing has the GPU open, and then keeps programs out. Without
     * it an unbind waits for them in the kernel, perhaps for ever. True also for a function that has no such lock.
     */
    private boolean setUnbindLock(PciAddress address, String value) throws IOException {
        SysfsDirectory gpu = new SysfsDirectory(files, "proc/driver/nvidia/gpus/" + address);
        if (!gpu.list().contains(UNBIND_LOCK)) {
            return true;
        }
        gpu.write(UNBIND_LOCK, value);
        return gpu.require(UNBIND_LOCK).equals(value);
    }

    private void probe(PciAddress address) throws IOException {
        if (isBound(address)) {
            unbind(address);
        }
        files.write("sys/bus/pci/drivers_probe", address.toString());
    }

    private void unbind(PciAddress address) throws IOException {
        SysfsDirectory function = SysfsDirectory.pci(files, address);
        if (function.link("driver").isPresent()) {
            function.child("driver").write("unbind", address.toString());
        }
    }

    private boolean isBound(PciAddress address) throws IOException {
        return KernelDrivers.isPassthrough(
                SysfsDirectory.pci(files, address).link("driver").orElse(null));
    }
}
