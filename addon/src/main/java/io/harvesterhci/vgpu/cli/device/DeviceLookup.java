package io.harvesterhci.vgpu.cli.device;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.core.common.Nearest;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the devices that a person names.
 *
 * @param node with it, an address, a USB id or a network interface will do for a name
 */
public record DeviceLookup(ClusterDevices devices, Optional<String> node) {
    /** PCI functions and USB devices, each once. */
    public List<HostDevice> claimable(List<String> names) throws IOException {
        Set<HostDevice> found = new LinkedHashSet<>();
        for (String name : names) {
            found.add(find(name, "device", device -> !device.is(DeviceEntry.NIC)));
        }
        return List.copyOf(found);
    }

    public HostDevice nic(String name) throws IOException {
        return find(name, "SR-IOV NIC", device -> device.is(DeviceEntry.NIC));
    }

    /** Fails for a node that the cluster does not know. */
    public void checkNode() throws IOException {
        ClusterCache cluster = devices.snapshot().cluster();
        Set<String> known = new TreeSet<>();
        devices.all().forEach(device -> known.add(device.node()));
        Stream.<HasMetadata>concat(cluster.nodes().list().stream(), cluster.reports().list().stream())
                .forEach(each -> known.add(Metadata.nameOf(each)));
        if (node.isPresent() && !known.contains(node.get())) {
            throw new IOException("there is no node \"" + node.get() + "\""
                    + (known.isEmpty() ? "" : "; there are: " + Text.some(known)));
        }
    }

    private HostDevice find(String given, String noun, Predicate<HostDevice> isOfKind) throws IOException {
        checkNode();
        String name = given.replaceFirst("^(pci|usb|sriovnetwork)device[^/]*/", "");
        List<HostDevice> candidates = devices.all().stream()
                .filter(isOfKind)
                .filter(device -> node.map(device.node()::equals).orElse(true))
                .toList();
        Optional<HostDevice> named =
                candidates.stream().filter(device -> device.name().equals(name)).findFirst();
        if (named.isPresent()) {
            return named.get();
        }
        List<HostDevice> matches = candidates.stream()
                .filter(device -> aliasesOf(device).anyMatch(name::equalsIgnoreCase))
                .toList();
        if (matches.size() == 1 && node.isPresent()) {
            return matches.get(0);
        }
        if (!matches.isEmpty()) {
            throw new IOException(
                    (node.isEmpty() ? "add --node to \"" + name + "\", or give" : "\"" + name + "\" fits several; give")
                            + " the name: "
                            + Text.some(matches.stream().map(HostDevice::name).toList()));
        }
        throw new IOException("there is no " + noun + " \"" + name + "\""
                + node.map(" on node "::concat).orElse("") + "; " + hint(name, candidates));
    }

    private String hint(String name, List<HostDevice> candidates) {
        if (devices.all().stream()
                .anyMatch(device -> device.is(DeviceEntry.NIC)
                        && device.name().equals(name)
                        && node.map(device.node()::equals).orElse(true))) {
            return "that is a NIC, so claim its PCI function or one of its VFs";
        }
        List<String> names = candidates.stream()
                .sorted(comparing(device -> !device.isNotable()))
                .flatMap(device ->
                        Stream.concat(Stream.of(device.name()), node.isPresent() ? aliasesOf(device) : Stream.empty()))
                .toList();
        return Nearest.to(name, names, Integer.MAX_VALUE)
                .map("the nearest is "::concat)
                .orElse("none has been found");
    }

    /** lspci leaves the first domain out of an address. */
    private static Stream<String> aliasesOf(HostDevice device) {
        Optional<String> address = Optional.ofNullable(device.hardware().address());
        return Stream.of(
                        address,
                        address.map(full -> full.replaceFirst("^0000:", "")),
                        Optional.ofNullable(device.hardware().id()).filter(any -> device.is(DeviceEntry.USB)),
                        device.objects().nic().flatMap(nic -> Metadata.annotation(nic, Keys.INTERFACE_ANNOTATION)))
                .flatMap(Optional::stream);
    }
}
