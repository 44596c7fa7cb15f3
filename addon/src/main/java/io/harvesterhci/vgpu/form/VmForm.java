package io.harvesterhci.vgpu.form;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.kubevirt.VmDevices;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.ui.FormSchema;
import io.harvesterhci.vgpu.view.Capacity;
import io.harvesterhci.vgpu.view.Sight;
import io.harvesterhci.vgpu.view.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A VM's {@code gpus}. Entries that use a claim, and an entry's other fields, are kept unseen. */
final class VmForm extends Form {
    private static final String GPUS = "gpus";
    private static final String NAME = "name";
    private static final String DEVICE = "deviceName";

    private final List<String> notes = new ArrayList<>();

    VmForm(ObjectNode object, Sight sight) {
        super(FormSchema.VM, object);
        Map<String, String> titles = new LinkedHashMap<>();
        List<String> asked = new VmDevices(object).gpus();
        Capacity.all(sight.fleet()).forEach(each -> {
            int onDemand = each.pools().isEmpty() ? 0 : each.creatable();
            if (each.free() + onDemand > 0 || asked.contains(each.resourceName())) {
                titles.put(
                        each.resourceName(),
                        title(
                                each.type(),
                                Sizes.inWords(each.sizeMib()),
                                each.free() + " free" + (onDemand > 0 ? ", " + onDemand + " more on demand" : "")));
            }
        });
        asked.forEach(resource -> titles.putIfAbsent(resource, resource));
        if (sight.gaps().containsKey(VGPUCapacity.class)) {
            notes.add("The types cannot be shown to you, so write the resource, such as nvidia.com/NVIDIA_A2-4Q.");
        } else if (titles.isEmpty()) {
            notes.add("No vGPU is free, and no pool makes one on demand. Add a vGPU or a pool first.");
            schema.withObject("/properties/gpus/options").put("disable_array_add", true);
        } else {
            offer("/properties/gpus/items/properties/" + DEVICE, titles);
        }
        List<String> others = new ArrayList<>(new VmDevices(object).all());
        asked.forEach(others::remove);
        if (others.stream().anyMatch(Names::looksLikeVgpu)) {
            notes.add("It also has these under hostDevices, which this form leaves alone: " + Text.some(others) + ".");
        }
    }

    @Override
    public List<String> notes() {
        return notes;
    }

    @Override
    public ObjectNode stored() {
        ObjectNode answers = Patches.empty();
        ArrayNode rows = answers.putArray(GPUS);
        entries(true)
                .forEach(entry -> rows.addObject()
                        .put(DEVICE, entry.path(DEVICE).asText())
                        .put(NAME, entry.path(NAME).asText()));
        return answers;
    }

    @Override
    public ObjectNode with(ObjectNode answers) throws IOException {
        if (answers.equals(stored())) {
            return object.deepCopy();
        }
        List<JsonNode> rows = answers.path(GPUS).valueStream().toList();
        List<String> given =
                rows.stream().map(row -> row.path(NAME).asText().strip()).toList();
        Set<String> taken = new HashSet<>(given);
        taken.addAll(object.at("/spec/template/spec/domain/devices").findValuesAsText(NAME));
        ObjectNode full = Patches.empty();
        ArrayNode gpus = full.putArray(GPUS);
        for (int index = 0; index < rows.size(); index++) {
            String name = given.get(index);
            if (!name.isEmpty() && given.indexOf(name) != index) {
                throw new IOException("Two vGPUs are named " + name + ". Give each a name of its own, or none.");
            }
            if (rows.get(index).path(DEVICE).asText().isBlank()) {
                throw new IOException("vGPU " + (index + 1) + " has no type. Choose one, or remove the row.");
            }
            gpus.add(entryFor(index, given)
                    .put(NAME, name.isEmpty() ? freshName(taken) : name)
                    .put(DEVICE, rows.get(index).path(DEVICE).asText().strip()));
        }
        entries(false).forEach(gpus::add);
        return super.with(full);
    }

    /** The old entry of that name, or the one that stood in this row if it has only been renamed. */
    private ObjectNode entryFor(int row, List<String> names) {
        List<JsonNode> old = entries(true);
        return old.stream()
                .filter(entry -> entry.path(NAME).asText().equals(names.get(row)))
                .findFirst()
                .or(() -> old.stream()
                        .skip(row)
                        .findFirst()
                        .filter(entry -> !names.get(row).isEmpty()
                                && !names.contains(entry.path(NAME).asText())))
                .map(JsonNode::<ObjectNode>deepCopy)
                .orElseGet(Patches::empty);
    }

    private static String freshName(Set<String> taken) {
        int number = 1;
        while (!taken.add("gpu" + number)) {
            number++;
        }
        return "gpu" + number;
    }

    private List<JsonNode> entries(boolean withDevice) {
        return object.at(new VmDevices(object).gpusPath())
                .valueStream()
                .filter(entry -> entry.path(DEVICE).asText("").isEmpty() != withDevice)
                .toList();
    }
}
