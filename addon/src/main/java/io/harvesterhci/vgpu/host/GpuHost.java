package io.harvesterhci.vgpu.host;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.HostInterface;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds a node's NVIDIA cards in sysfs, and the backend that drives each. Observing writes nothing. */
public final class GpuHost {
    private static final int NVIDIA = 0x10de;
    private static final int DISPLAY_CONTROLLER = 0x03;

    private final HostFiles files;
    private final VgpuBackend mdevOnVfs;
    private final Map<HostInterface, VgpuBackend> backends;

    public GpuHost(HostFiles files) {
        this.files = files;
        this.mdevOnVfs = new MdevOnVfs(files);
        this.backends = Map.of(HostInterface.MDEV_VF, mdevOnVfs);
    }

    /** The cards in address order, without their virtual functions and their audio or USB functions. */
    public List<PciAddress> addresses() throws IOException {
        List<String> functions = files.list(SysfsNode.PCI_DEVICES);
        // That is a wrong root, which must not pass for a machine without GPUs.
        if (functions.isEmpty() && files.list("sys").isEmpty()) {
            throw new IOException("/sys is missing or empty");
        }
        return functions.stream()
                .flatMap(name -> PciAddress.parse(name).stream())
                .filter(this::mayBeCard)
                .sorted()
                .toList();
    }

    /** Never fails: a card that is absent or unreadable comes back with that as its fault. */
    public Gpu observe(PciAddress address) {
        try {
            SysfsNode card = SysfsNode.pci(files, address);
            List<String> entries = card.list();
            if (entries.isEmpty() || !isCard(card)) {
                return Gpu.unusable(
                        address,
                        Reason.GPU_MISSING.because("There is no NVIDIA GPU at " + address
                                + ". Its settings are kept for its return; disable it if it is gone for good."));
            }
            return read(address, card, entries);
        } catch (IOException e) {
            return Gpu.unusable(address, unreadable(e));
        }
    }

    /** Empty until the driver shows an interface that this version can drive. */
    public Optional<VgpuBackend> backendOf(Gpu gpu) {
        return Optional.ofNullable(gpu.hostInterface()).map(backends::get);
    }

    static Finding unreadable(IOException e) {
        return Reason.UNREADABLE.because("Cannot read " + e.getMessage() + ". See the kernel log.");
    }

    private Gpu read(PciAddress address, SysfsNode card, List<String> entries) throws IOException {
        List<PciAddress> vfs = virtualFunctions(card, entries);
        HostInterface hostInterface = probe(entries, vfs);
        // Until the driver shows an interface, the VFs read as mdev parents that offer nothing.
        VgpuBackend backend = hostInterface == null ? mdevOnVfs : backends.get(hostInterface);
        boolean sriov =
                card.read("sriov_vf_device").filter(id -> !id.equals("0")).isPresent();
        return new Gpu(
                address,
                "%04x:%04x".formatted(card.requireNumber("vendor"), card.requireNumber("device")),
                card.number("numa_node").filter(node -> node >= 0).orElse(null),
                card.link("driver").orElse(null),
                sriov ? card.requireNumber("sriov_numvfs") : null,
                hostInterface,
                backend == null ? List.of() : backend.slots(vfs),
                backend == null ? unsupported(requireNonNull(hostInterface)) : null);
    }

    /** A half-readable NVIDIA device is listed, so that its fault is seen. */
    private boolean mayBeCard(PciAddress address) {
        SysfsNode function = SysfsNode.pci(files, address);
        boolean nvidia = false;
        try {
            nvidia = isNvidia(function);
            return nvidia && isCard(function);
        } catch (IOException e) {
            return nvidia;
        }
    }

    private static boolean isCard(SysfsNode function) throws IOException {
        return isNvidia(function)
                && function.link("physfn").isEmpty()
                && function.requireNumber("class") >> 16 == DISPLAY_CONTROLLER;
    }

    private static boolean isNvidia(SysfsNode function) throws IOException {
        return function.requireNumber("vendor") == NVIDIA;
    }

    private static List<PciAddress> virtualFunctions(SysfsNode card, List<String> entries) throws IOException {
        List<PciAddress> vfs = new ArrayList<>();
        for (String entry : entries) {
            if (entry.startsWith("virtfn")) {
                card.link(entry).flatMap(PciAddress::parse).ifPresent(vfs::add);
            }
        }
        Collections.sort(vfs);
        return vfs;
    }

    private @Nullable HostInterface probe(List<String> cardEntries, List<PciAddress> vfs) {
        if (cardEntries.contains(MdevOnVfs.TYPES)) {
            return HostInterface.MDEV_PF;
        }
        return vfs.stream().flatMap(vf -> probe(vf).stream()).findFirst().orElse(null);
    }

    private Optional<HostInterface> probe(PciAddress address) {
        SysfsNode vf = SysfsNode.pci(files, address);
        try {
            if (vf.list().contains(MdevOnVfs.TYPES)) {
                return Optional.of(HostInterface.MDEV_VF);
            }
            return vf.read("nvidia/current_vgpu_type").map(type -> HostInterface.VENDOR_VFIO);
        } catch (IOException e) {
            // Another VF will tell, and this one is reported when its slot is read.
            return Optional.empty();
        }
    }

    private static Finding unsupported(HostInterface hostInterface) {
        return Reason.UNSUPPORTED_INTERFACE.because("The driver offers this card through " + hostInterface.code()
                + ", and this version drives only mdev-vf. The card is left as it is.");
    }
}
