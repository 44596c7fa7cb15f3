package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.CardModel.Attachment;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One card's state. The host's lock guards it. */
final class Card {
    static final String NVIDIA = "nvidia";

    final int index;
    final CardModel model;
    final Attachment attachment;
    final String bridge;
    final PciFunction physical;
    final PciDevice device;
    /** The VFs that it has while they are on. */
    final List<PciFunction> virtuals;

    final List<Vgpu> vgpus = new ArrayList<>();
    final MigState mig;
    boolean onBus = true;
    boolean fallen;
    boolean vfsOn;
    boolean locked;
    /** Of the last sriov-manage that locked it. */
    int scriptPid;

    boolean mixedSizes;

    /** While a write to {@code unbind} is under way, the function whose vGPUs it has reached. */
    @Nullable
    PciFunction unbindingAt;

    private final Map<PciFunction, PciDevice> vfDevices = new HashMap<>();

    Card(int index, CardModel model, Kernel kernel, boolean migOn) {
        this.index = index;
        this.model = model;
        attachment = model.attachmentUnder(kernel);
        mig = new MigState(migOn);
        bridge = "0000:00:%02x.0".formatted(3 + index);
        physical = PciFunction.behind(bridge, 0x08 + 0x10 * index);
        device = newDevice(physical, model.identity().subsystemId());
        virtuals = IntStream.range(0, attachment.usesVfs() ? model.identity().totalVfs() : 0)
                .mapToObj(vf -> physical.sibling(model.identity().vfOffset() + vf))
                .toList();
    }

    String address() {
        return physical.address();
    }

    /** The address as nvidia-smi spells it. */
    String busId() {
        return "0000" + address().toUpperCase(Locale.ROOT);
    }

    boolean isOnNvidia() {
        return onBus && device.isOnHostDriver();
    }

    List<PciFunction> vfs() {
        // An unbind removes them in their order.
        int first = unbindingAt == null ? 0 : Math.max(0, virtuals.indexOf(unbindingAt));
        return vfsOn ? virtuals.subList(first, virtuals.size()) : List.of();
    }

    PciDevice deviceOf(PciFunction function) {
        return function.equals(physical) ? device : vfDevices.computeIfAbsent(function, vf -> newDevice(vf, "0000"));
    }

    /** Itself and its VFs, as far as they are on the bus. */
    Stream<PciDevice> devices() {
        return onBus ? Stream.concat(Stream.of(device), vfs().stream().map(this::deviceOf)) : Stream.empty();
    }

    List<Vgpu> vgpusOn(PciFunction parent) {
        return vgpus.stream().filter(vgpu -> vgpu.parent.equals(parent)).toList();
    }

    List<Vgpu> vgpusIn(GpuInstance instance) {
        return vgpus.stream().filter(vgpu -> instance.equals(vgpu.instance)).toList();
    }

    private PciDevice newDevice(PciFunction function, String subsystem) {
        return new PciDevice(
                function,
                new PciIds("10de", model.identity().deviceId(), model.pciClass(), subsystem),
                index % 2,
                NVIDIA);
    }
}
