package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.model.CardIntent;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.MigIntent;
import io.harvesterhci.vgpu.model.ModeIntent;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.SlotAddress;
import io.harvesterhci.vgpu.model.SlotIntent;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.model.VgpuIdentity;
import io.harvesterhci.vgpu.model.VgpuType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads specs and annotations, none of which can be trusted, into what the planner works from. */
final class Intents {
    private static final Pattern PROFILE_IDS = Pattern.compile("[0-9]{1,4}(,[0-9]{1,4}){0,15}");

    /** No card has a tenth as many profiles. */
    private static final int MAX_REQUESTS = 256;

    private Intents() {}

    static CardIntent of(String node, PciAddress address, CardObjects objects) {
        Map<SlotAddress, SlotIntent> slots = new HashMap<>();
        objects.slots().forEach((slot, object) -> slots.put(slot, of(node, address, slot, object)));
        SRIOVGPUDevice.Spec spec = objects.gpu().getSpec();
        Optional<Finding> invalid =
                expect("nodeName", spec.nodeName(), node).or(() -> expect("address", spec.address(), address));
        MigIntent mig = objects.mig() == null ? null : of(node, address, objects.mig());
        return new CardIntent(spec.enabled(), modeOf(objects.gpu(), mig), slots, invalid.orElse(null));
    }

    /** The type that each slot had when it was last seen, where its id was noted too. */
    static Map<SlotAddress, VgpuType> lastTypes(CardObjects objects) {
        Map<SlotAddress, VgpuType> types = new HashMap<>();
        objects.slots()
                .forEach((slot, object) -> annotation(object, Keys.DEVICE_TYPE_ID_ANNOTATION)
                        .flatMap(id -> annotation(object, Keys.DEVICE_TYPE_ANNOTATION)
                                .map(name -> VgpuType.named(id, Text.line(name))))
                        .ifPresent(type -> types.put(slot, type)));
        return types;
    }

    static Optional<String> annotation(HasMetadata object, String key) {
        return Optional.ofNullable(object.getMetadata().getAnnotations().get(key));
    }

    private static ModeIntent modeOf(SRIOVGPUDevice gpu, @Nullable MigIntent mig) {
        Optional<String> text = annotation(gpu, Keys.MODE_ANNOTATION).filter(value -> !value.isBlank());
        Optional<GpuMode> chosen = text.flatMap(GpuMode::parse);
        Optional<Finding> invalid = text.filter(value -> chosen.isEmpty())
                .map(value -> Reason.INVALID_SPEC.because("The annotation " + Keys.MODE_ANNOTATION + " is \"" + value
                        + "\". Set it to EqualSize, MixedSize or MIG; the card keeps its mode until then."));
        return new ModeIntent(chosen.orElse(null), invalid.orElse(null), mig);
    }

    private static MigIntent of(String node, PciAddress card, MigConfiguration object) {
        MigConfiguration.Spec spec = object.getSpec();
        Optional<Finding> invalid = expect("nodeName", spec.nodeName(), node)
                .or(() -> expect("gpuAddress", spec.gpuAddress(), card))
                .or(() -> Optional.of(Reason.INVALID_SPEC.because(
                                "spec.profileSpec has more than " + MAX_REQUESTS + " entries. Give each profile one."))
                        .filter(tooLong -> spec.profileSpec().size() > MAX_REQUESTS));
        List<MigIntent.Request> requests = spec.profileSpec().stream()
                .limit(MAX_REQUESTS)
                .map(profile -> new MigIntent.Request(
                        profile.name(),
                        profile.id() == null ? null : narrow(profile.id()),
                        narrow(profile.requested())))
                .toList();
        List<Integer> remembered =
                annotation(object, Keys.LAST_LAYOUT_ANNOTATION).filter(PROFILE_IDS.asMatchPredicate()).stream()
                        .flatMap(ids -> Arrays.stream(ids.split(",", -1)))
                        .map(Integer::valueOf)
                        .toList();
        return new MigIntent(spec.enabled(), requests, remembered, invalid.orElse(null));
    }

    private static int narrow(long number) {
        return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, number));
    }

    private static SlotIntent of(String node, PciAddress card, SlotAddress slot, VGPUDevice object) {
        VGPUDevice.Spec spec = object.getSpec();
        Optional<Finding> invalid = expect("nodeName", spec.nodeName(), node)
                .or(() -> expect("address", spec.address(), slot.function()))
                .or(() -> expect("parentGPUDeviceAddress", spec.parentGPUDeviceAddress(), card));
        if (invalid.isEmpty() && spec.enabled() && spec.wantedType().isEmpty()) {
            invalid = Optional.of(Reason.INVALID_SPEC.because(
                    "It is enabled without a type. Set spec.vGPUTypeName to a key of status.availableTypes."));
        }
        Optional<VgpuIdentity> remembered = rememberedIn(object, slot);
        return new SlotIntent(
                object.getMetadata().getName(),
                spec.wantedType().orElse(null),
                remembered.map(VgpuIdentity::deviceId).filter(Names::isUuid).orElse(Names.deviceId(node, slot)),
                remembered.orElse(null),
                annotation(object, Keys.DEVICE_MODE_ANNOTATION)
                        .flatMap(GpuMode::parse)
                        .orElse(GpuMode.EQUAL_SIZE),
                invalid.orElse(null),
                outOfService(object).orElse(null));
    }

    private static Optional<VgpuIdentity> rememberedIn(VGPUDevice object, SlotAddress slot) {
        return annotation(object, Keys.DEVICE_ID_ANNOTATION)
                .filter(id -> Names.isUuid(id) || id.equals(slot.toString()))
                .flatMap(id -> annotation(object, Keys.DEVICE_TYPE_ANNOTATION).map(name -> new VgpuIdentity(id, name)));
    }

    private static Optional<Finding> outOfService(VGPUDevice object) {
        return annotation(object, Keys.OUT_OF_SERVICE_ANNOTATION)
                .filter(value -> !value.strip().equalsIgnoreCase("false"))
                .map(value -> Reason.OUT_OF_SERVICE.because(
                        "No new VM gets a vGPU here, because " + Keys.OUT_OF_SERVICE_ANNOTATION + " is \"" + value
                                + "\". Remove that annotation to use the slot again."));
    }

    private static Optional<Finding> expect(String field, @Nullable String actual, PciAddress expected) {
        return expect(field, PciAddress.parse(actual).map(PciAddress::toString).orElse(actual), expected.toString());
    }

    private static Optional<Finding> expect(String field, @Nullable String actual, String expected) {
        if (expected.equals(actual)) {
            return Optional.empty();
        }
        return Optional.of(Reason.INVALID_SPEC.because("spec." + field + " is \"" + requireNonNullElse(actual, "")
                + "\", but this object stands for " + expected + ". Set it to that; nothing is changed until then."));
    }
}
