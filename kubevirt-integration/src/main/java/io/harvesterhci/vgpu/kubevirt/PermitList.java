package io.harvesterhci.vgpu.kubevirt;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.KubeVirtSpec;
import io.kubevirt.v1.KubeVirtStatus;
import io.kubevirt.v1.kubevirtspec.Configuration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code permittedHostDevices} of one version of the KubeVirt object, and the patches that change our part of it.
 *
 * <p>Its lists are atomic, so every kind of patch replaces them whole. Each patch from here therefore carries the
 * entries of others as they were read, and the resource version that they were read at.
 */
public final class PermitList {
    private static final String BLOCKED_ANNOTATION = "vgpu.harvesterhci.io/permit-blocked";

    private static final Pattern FROM_1_9 = Pattern.compile("^v?(1\\.(9|[1-9][0-9])|[2-9]\\.[0-9]+)\\.");
    private static final ObjectMapper JSON = new ObjectMapper();

    /** That of a cluster that has no KubeVirt object. */
    public static final PermitList NONE = new PermitList(new KubeVirt());

    private final ObjectMeta metadata;
    private final JsonNode lists;
    private final PermitRecord ours;
    private final Set<Permit> external;

    /** From 1.9, an entry that is meant to pass a whole GPU through also selects its vendor-VFIO vGPUs. */
    private final boolean servesVgpuFunctions;

    public PermitList(KubeVirt kubeVirt) {
        metadata = kubeVirt.getMetadata();
        lists = Optional.ofNullable(kubeVirt.getSpec())
                .map(KubeVirtSpec::getConfiguration)
                .map(Configuration::getPermittedHostDevices)
                .<JsonNode>map(JSON::valueToTree)
                .orElse(JSON.missingNode());
        external = permits(true).collect(toUnmodifiableSet());
        ours = PermitRecord.parse(annotation(PermitRecord.ANNOTATION));
        servesVgpuFunctions = Optional.ofNullable(kubeVirt.getStatus())
                .map(KubeVirtStatus::getObservedKubeVirtVersion)
                .filter(FROM_1_9.asPredicate())
                .isPresent();
    }

    /** While the list is absent KubeVirt permits every device; once it exists, only those in it. */
    public boolean isEnforced() {
        return lists.isObject();
    }

    /** Whether any entry, of USB devices too, has this resource name. */
    public boolean lists(String resourceName) {
        return lists.findValuesAsText(Permit.RESOURCE_NAME).contains(resourceName);
    }

    /** Whether KubeVirt lets a VM ask for this resource. */
    public boolean admits(String resourceName) {
        return !isEnforced() || lists(resourceName);
    }

    /** The entries that we added, including any that someone has removed since. */
    public List<Permit> ours() {
        return ours.entries();
    }

    /** Why the list has not been created, as left by {@link #patchToBlock}. */
    public Optional<String> blockedBecause() {
        return Optional.ofNullable(annotation(BLOCKED_ANNOTATION));
    }

    /** Every entry, whoever added it, that leaves its devices to another plugin. */
    public Set<Permit> external() {
        return external;
    }

    /** The entry by which VMs may ask for this resource, and virt-handler keeps its devices. */
    public Optional<Permit> entryFor(Permit wanted) {
        return external().stream()
                .filter(entry -> entry.resourceName().equals(wanted.resourceName()) && entry.selectsSameAs(wanted))
                .min(Comparator.naturalOrder());
    }

    /**
     * An entry with which the devices can be used already. KubeVirt looks for a VM's resource name in every list, and
     * sweeps only mdevs, so for a PCI function any external entry of that name will do.
     */
    public Optional<Permit> entryThatAdmits(Permit wanted) {
        return external.stream()
                .filter(entry -> entry.resourceName().equals(wanted.resourceName()))
                .filter(entry -> wanted.kind() != DeviceKind.MEDIATED || entry.selectsSameAs(wanted))
                .min(Comparator.naturalOrder());
    }

    /**
     * Someone else's entry that has virt-handler serve the same resource name or the same devices. Two plugins
     * would then overwrite each other's list, or give one device to two VMs.
     */
    public Optional<Permit> conflictWith(Permit wanted) {
        return permits(false)
                .filter(entry -> !ours().contains(entry))
                .filter(entry -> entry.resourceName().equals(wanted.resourceName())
                        || (entry.selectsSameAs(wanted) && (entry.kind() != DeviceKind.PCI || servesVgpuFunctions)))
                .findFirst();
    }

    /** Someone else's entry by which virt-handler serves every such function as soon as it is bound to vfio-pci. */
    public Optional<Permit> servingOncePassedThrough(Permit wanted) {
        return permits(false)
                .filter(entry -> !ours().contains(entry) && entry.selectsSameAs(wanted))
                .findFirst();
    }

    /** A JSON merge patch after which our entries are exactly those needed for {@code wanted}; empty if they are. */
    public Optional<ObjectNode> patchToPermit(Set<Permit> wanted) {
        List<Permit> next = wanted.stream()
                .filter(permit -> ours().contains(permit)
                        || (entryFor(permit).isEmpty() && conflictWith(permit).isEmpty()))
                .sorted()
                .toList();
        PermitRecord record = new PermitRecord(ours.createdList() || !isEnforced(), next);
        ObjectNode patch = annotate(record, null);
        ObjectNode changed = JSON.createObjectNode();
        for (DeviceKind kind : DeviceKind.values()) {
            List<JsonNode> edited = edit(kind, next);
            if (!edited.equals(entries(kind).toList())) {
                changed.set(kind.listField, edited.isEmpty() ? JSON.nullNode() : JSON.valueToTree(edited));
            }
        }
        // An empty list would go on refusing every device in the cluster, so one that we created goes with our entries.
        if (isEnforced() && ours.createdList() && isEmptyAfter(changed)) {
            patch.putObject("spec").putObject("configuration").putNull("permittedHostDevices");
        } else if (!changed.isEmpty()) {
            patch.putObject("spec").putObject("configuration").set("permittedHostDevices", changed);
        }
        return guarded(patch);
    }

    /** A JSON merge patch that leaves the list absent and says why; empty if that is said already. */
    public Optional<ObjectNode> patchToBlock(String reason) {
        return guarded(annotate(ours, reason));
    }

    private List<JsonNode> edit(DeviceKind kind, List<Permit> next) {
        Set<Permit> missing = new TreeSet<>(next);
        missing.removeIf(permit -> permit.kind() != kind);
        List<JsonNode> edited = new ArrayList<>();
        for (JsonNode entry : lists.path(kind.listField)) {
            Permit permit = Permit.read(kind, entry);
            if (!ours().contains(permit)) {
                edited.add(entry);
            } else if (missing.remove(permit)) {
                edited.add(entry.<ObjectNode>deepCopy().put(Permit.EXTERNAL, true));
            }
        }
        missing.forEach(permit -> edited.add(permit.toJson()));
        return edited;
    }

    private boolean isEmptyAfter(ObjectNode changed) {
        return lists.<ObjectNode>deepCopy()
                .<ObjectNode>setAll(changed)
                .valueStream()
                .allMatch(list -> list.isNull() || (list.isArray() && list.isEmpty()));
    }

    private ObjectNode annotate(PermitRecord record, @Nullable String blocked) {
        ObjectNode patch = JSON.createObjectNode();
        annotate(patch, PermitRecord.ANNOTATION, record.text());
        annotate(patch, BLOCKED_ANNOTATION, blocked);
        return patch;
    }

    private void annotate(ObjectNode patch, String key, @Nullable String value) {
        if (!Objects.equals(annotation(key), value)) {
            patch.withObject("/metadata/annotations").put(key, value);
        }
    }

    private Optional<ObjectNode> guarded(ObjectNode patch) {
        if (patch.isEmpty()) {
            return Optional.empty();
        }
        patch.withObjectProperty("metadata").put("resourceVersion", metadata.getResourceVersion());
        return Optional.of(patch);
    }

    private @Nullable String annotation(String key) {
        return metadata.getAnnotations().get(key);
    }

    private Stream<Permit> permits(boolean areExternal) {
        return Arrays.stream(DeviceKind.values())
                .flatMap(kind -> entries(kind)
                        .filter(entry -> entry.path(Permit.EXTERNAL).asBoolean() == areExternal)
                        .map(entry -> Permit.read(kind, entry)));
    }

    private Stream<JsonNode> entries(DeviceKind kind) {
        return lists.path(kind.listField).valueStream();
    }
}
