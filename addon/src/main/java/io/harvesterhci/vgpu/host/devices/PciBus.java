package io.harvesterhci.vgpu.host.devices;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.SysfsDirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One reading of the PCI functions. It keeps clear of attributes that take a device's lock, such as {@code
 * sriov_numvfs}, {@code driver_override} and on some kernels {@code uevent}: an unbind can hold that lock for ever.
 */
final class PciBus {
    private static final Pattern VF_LINK = Pattern.compile("virtfn([0-9]{1,5})");

    private final HostFiles files;
    private final List<PciFunction> functions = new ArrayList<>();
    private final Map<PciAddress, Finding> unreadable = new TreeMap<>();
    private final Map<PciAddress, Map<PciAddress, Integer>> vfIndexes = new HashMap<>();
    private final Map<PciAddress, String> places = new HashMap<>();

    private PciBus(HostFiles files) {
        this.files = files;
    }

    static PciBus read(HostFiles files) throws IOException {
        PciBus bus = new PciBus(files);
        SysfsDirectory.pciFunctions(files).forEach(bus::add);
        return bus;
    }

    List<PciFunction> functions() {
        return functions;
    }

    Map<PciAddress, Finding> unreadable() {
        return unreadable;
    }

    private void add(PciAddress address) {
        try {
            Optional<PciFunction> vf = observeAsSibling(address);
            (vf.isPresent() ? vf : observe(address)).ifPresent(functions::add);
        } catch (IOException e) {
            if (!isGone(address)) {
                unreadable.put(address, SysfsDirectory.unreadable(e));
            }
        }
    }

    private boolean isGone(PciAddress address) {
        try {
            return SysfsDirectory.pci(files, address).list().isEmpty();
        } catch (IOException e) {
            return false;
        }
    }

    /** A parent's VFs have the same ids, class and NUMA node, so of all but the first only two links are read. */
    private Optional<PciFunction> observeAsSibling(PciAddress address) throws IOException {
        PciFunction sibling = functions.isEmpty() ? null : functions.get(functions.size() - 1);
        PciAddress parent = sibling == null ? null : sibling.parent();
        Integer index = parent == null ? null : vfsOf(parent).get(address);
        if (sibling == null || parent == null || index == null) {
            return Optional.empty();
        }
        SysfsDirectory directory = SysfsDirectory.pci(files, address);
        String driver = directory.link("driver").orElse(null);
        String place = placeOf(parent) + "/vf" + index;
        // One without a group may have gone, and is read in full.
        return directory
                .numberedLink("iommu_group")
                .map(group -> new PciFunction(
                        address,
                        sibling.vendorId(),
                        sibling.deviceId(),
                        sibling.classId(),
                        group,
                        sibling.numaNode(),
                        driver,
                        place,
                        parent,
                        List.of(),
                        0,
                        List.of()));
    }

    /** Empty for a VF that is only coming or going, and so is not linked with its parent. */
    private Optional<PciFunction> observe(PciAddress address) throws IOException {
        SysfsDirectory directory = SysfsDirectory.pci(files, address);
        List<String> entries = directory.list();
        PciAddress parent = null;
        String place;
        if (entries.contains("physfn") || entries.contains("sriov_vf_msix_count")) {
            parent = directory.link("physfn").flatMap(PciAddress::parse).orElse(null);
            Integer index = parent == null ? null : vfsOf(parent).get(address);
            if (parent == null || index == null) {
                return Optional.empty();
            }
            place = placeOf(parent) + "/vf" + index;
        } else {
            place = placeOf(address);
        }
        return Optional.of(new PciFunction(
                address,
                fourDigits(directory.requireNumber("vendor")),
                fourDigits(directory.requireNumber("device")),
                fourDigits(directory.requireNumber("class") >> 8),
                directory.numberedLink("iommu_group").orElse(null),
                directory.numaNode(),
                entries.contains("driver") ? directory.link("driver").orElse(null) : null,
                place,
                parent,
                entries.contains("sriov_totalvfs") ? List.copyOf(vfsOf(address).keySet()) : List.of(),
                entries.contains("sriov_totalvfs") ? directory.requireNumber("sriov_totalvfs") : 0,
                List.of()));
    }

    /** Each with its index, in that order. */
    private Map<PciAddress, Integer> vfsOf(PciAddress parent) throws IOException {
        Map<PciAddress, Integer> known = vfIndexes.get(parent);
        if (known != null) {
            return known;
        }
        SysfsDirectory directory = SysfsDirectory.pci(files, parent);
        List<Integer> indexes = directory.list().stream()
                .map(VF_LINK::matcher)
                .filter(Matcher::matches)
                .map(link -> Integer.valueOf(link.group(1)))
                .sorted()
                .toList();
        Map<PciAddress, Integer> vfs = new LinkedHashMap<>();
        for (int index : indexes) {
            directory.link("virtfn" + index).flatMap(PciAddress::parse).ifPresent(vf -> vfs.put(vf, index));
        }
        vfIndexes.put(parent, vfs);
        return vfs;
    }

    private String placeOf(PciAddress address) throws IOException {
        String known = places.get(address);
        if (known != null) {
            return known;
        }
        String link = SysfsDirectory.pci(files, address).path();
        String place = DevicePath.require(files, link).names().stream()
                .filter(name -> name.contains(":"))
                .dropWhile(name ->
                        !name.startsWith("pci") && PciAddress.parse(name).isEmpty())
                .map(name -> name.startsWith("pci") ? name : name.substring(name.lastIndexOf(':') + 1))
                .collect(joining("/"));
        places.put(address, place);
        return place;
    }

    private static String fourDigits(int id) {
        return HexFormat.of().toHexDigits((short) id);
    }
}
