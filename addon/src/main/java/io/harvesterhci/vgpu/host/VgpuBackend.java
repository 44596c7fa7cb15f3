package io.harvesterhci.vgpu.host;

import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Slot;
import io.harvesterhci.vgpu.model.Vgpu;
import io.harvesterhci.vgpu.model.VgpuType;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Reads, makes and removes vGPUs through one of the driver's {@link HostInterface}s. */
public interface VgpuBackend {
    /** One slot that cannot be read comes back with a problem, and spoils no other. */
    List<Slot> slots(List<PciAddress> virtualFunctions);

    /** What the slot holds at this moment. */
    Optional<Vgpu> vgpu(PciAddress slot) throws IOException;

    /** Asks the driver again, since each vGPU made on a card changes what else fits. */
    boolean fits(PciAddress slot, VgpuType type) throws IOException;

    /** Returning normally proves nothing; read the slot back. */
    void create(PciAddress slot, VgpuType type, String deviceId) throws IOException;

    /** Returning normally proves nothing; read the slot back. The driver does not protect a vGPU that is in use. */
    void remove(PciAddress slot, String deviceId) throws IOException;
}
