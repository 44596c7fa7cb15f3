package io.harvesterhci.vgpu.kubevirt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The {@code gpus} and {@code hostDevices} of a VirtualMachine or an instance. It works on JSON, because admission
 * sees objects that no schema has checked yet, and has to answer with a patch.
 */
public final class VmDevices {
    private static final String GPUS = "gpus";
    private static final String HOST_DEVICES = "hostDevices";
    private static final String DEVICE_NAME = "deviceName";
    private static final String DISPLAY = "/virtualGPUOptions/display";
    private static final String RAMFB = DISPLAY + "/ramFB";

    /** An entry of either list, with its JSON pointer. Its name is only an alias to KubeVirt. */
    public record Entry(String path, String name, String resource) {
        /** Whether it says the same, wherever it stands. */
        public boolean isAmong(List<Entry> others) {
            return others.stream().anyMatch(other -> name.equals(other.name) && resource.equals(other.resource));
        }
    }

    private final String path;
    private final JsonNode devices;

    /** Takes either kind, or a missing node for an object that does not exist. */
    public VmDevices(JsonNode object) {
        path = object.path("kind").asText().equals("VirtualMachine")
                ? "/spec/template/spec/domain/devices"
                : "/spec/domain/devices";
        devices = object.at(path);
    }

    /** The JSON pointer of the object that has both lists. */
    public String path() {
        return path;
    }

    /** Those of {@code gpus}, and then those of {@code hostDevices}. */
    public List<Entry> entries() {
        return Stream.of(GPUS, HOST_DEVICES).flatMap(this::entriesOf).toList();
    }

    /**
     * Whether every entry of {@code gpus} would mean the same under {@code hostDevices}, where none has a display. A
     * mediated device may have one unless that is switched off, and a PCI function only if it asks.
     */
    public boolean gpusNeedNoDisplay(Predicate<String> isPciFunction) {
        return devices.path(GPUS)
                .valueStream()
                .allMatch(entry -> isOff(entry.at(DISPLAY))
                        || (!entry.at(DISPLAY).isObject()
                                && isPciFunction.test(entry.path(DEVICE_NAME).asText(""))));
    }

    /** The JSON pointer of the {@code gpus} list. */
    public String gpusPath() {
        return path + "/" + GPUS;
    }

    /** The resource of each entry of {@code gpus}. */
    public List<String> gpus() {
        return resourcesIn(GPUS);
    }

    /** The resource of each entry of both lists. */
    public List<String> all() {
        return Stream.concat(gpus().stream(), resourcesIn(HOST_DEVICES).stream())
                .toList();
    }

    /** The launcher reads each list's devices from the start of one variable, so these would be attached twice. */
    public List<String> inBothLists() {
        return resourcesIn(HOST_DEVICES).stream()
                .filter(Set.copyOf(gpus())::contains)
                .distinct()
                .toList();
    }

    public boolean hasSameGpusAs(VmDevices other) {
        return devices.path(GPUS).equals(other.devices.path(GPUS));
    }

    /** The names of the vGPU entries that ask for ramfb outright. libvirt takes one at most. */
    public List<String> askingForRamfb(Predicate<String> isVgpu) {
        return vgpusIn(devices.path(GPUS), isVgpu).stream()
                .filter(VmDevices::asksForRamfb)
                .map(entry -> entry.path("name").asText())
                .toList();
    }

    /** The {@code gpus} list with ramfb left to one vGPU, and no display gained or lost. Empty if it is so already. */
    public Optional<JsonNode> gpusWithOneRamfb(Predicate<String> isVgpu) {
        JsonNode gpus = devices.path(GPUS).deepCopy();
        List<ObjectNode> vgpus = vgpusIn(gpus, isVgpu);
        if (vgpus.size() < 2) {
            return Optional.empty();
        }
        // Once any entry has a display, only such entries get one. So KubeVirt's default is written out first.
        if (gpus.valueStream().noneMatch(entry -> entry.at(DISPLAY).isObject())) {
            objectAt(vgpus.get(0), DISPLAY);
            for (ObjectNode entry : vgpus.subList(1, vgpus.size())) {
                objectAt(entry, RAMFB).put("enabled", false);
                objectAt(entry, DISPLAY).put("enabled", false);
            }
        }
        List<ObjectNode> byDefault = vgpus.stream()
                .filter(entry -> getsRamfb(entry) && !asksForRamfb(entry))
                .toList();
        byDefault.stream()
                .skip(vgpus.stream().anyMatch(VmDevices::asksForRamfb) ? 0 : 1)
                .forEach(entry -> objectAt(entry, RAMFB).put("enabled", false));
        return gpus.equals(devices.path(GPUS)) ? Optional.empty() : Optional.of(gpus);
    }

    private static ObjectNode objectAt(ObjectNode entry, String pointer) {
        return entry.withObject(pointer, JsonNode.OverwriteMode.ALL, true);
    }

    private static boolean getsRamfb(JsonNode entry) {
        return entry.at(DISPLAY).isObject() && !isOff(entry.at(DISPLAY)) && !isOff(entry.at(RAMFB));
    }

    private static boolean asksForRamfb(JsonNode entry) {
        return getsRamfb(entry) && entry.at(RAMFB).path("enabled").booleanValue();
    }

    private static boolean isOff(JsonNode feature) {
        return feature.path("enabled").isBoolean() && !feature.path("enabled").booleanValue();
    }

    private static List<ObjectNode> vgpusIn(JsonNode gpus, Predicate<String> isVgpu) {
        return gpus.valueStream()
                .filter(entry -> entry.path(DEVICE_NAME).isTextual()
                        && isVgpu.test(entry.path(DEVICE_NAME).asText()))
                .map(ObjectNode.class::cast)
                .toList();
    }

    private List<String> resourcesIn(String list) {
        return entriesOf(list).map(Entry::resource).toList();
    }

    /** An entry that uses a resource claim has no device name, and is left out. */
    private Stream<Entry> entriesOf(String list) {
        JsonNode entries = devices.path(list);
        return IntStream.range(0, entries.size())
                .mapToObj(index -> new Entry(
                        path + "/" + list + "/" + index,
                        entries.path(index).path("name").asText(""),
                        entries.path(index).path(DEVICE_NAME).asText("")))
                .filter(entry -> !entry.resource().isEmpty());
    }
}
