package io.harvesterhci.vgpu.agent;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.model.CardIntent;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.SlotIntent;
import io.harvesterhci.vgpu.model.VgpuIdentity;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads specs and annotations, none of which can be trusted, into what the planner works from. */
final class Intents {
    private Intents() {}

    static CardIntent of(String node, PciAddress address, CardObjects objects) {
        Map<PciAddress, SlotIntent> slots = new HashMap<>();
        objects.slots().forEach((slot, object) -> slots.put(slot, of(node, address, slot, object)));
        SRIOVGPUDevice.Spec spec = objects.gpu().getSpec();
        Optional<Finding> invalid =
                expect("nodeName", spec.nodeName(), node).or(() -> expect("address", spec.address(), address));
        return new CardIntent(spec.enabled(), slots, invalid.orElse(null));
    }

    private static SlotIntent of(String node, PciAddress card, PciAddress slot, VGPUDevice object) {
        VGPUDevice.Spec spec = object.getSpec();
        Optional<Finding> invalid = expect("nodeName", spec.nodeName(), node)
                .or(() -> expect("address", spec.address(), slot))
                .or(() -> expect("parentGPUDeviceAddress", spec.parentGPUDeviceAddress(), card));
        if (invalid.isEmpty() && spec.enabled() && spec.wantedType().isEmpty()) {
            invalid = Optional.of(Reason.INVALID_SPEC.because(
                    "It is enabled without a type. Set spec.vGPUTypeName to a key of status.availableTypes."));
        }
        Optional<VgpuIdentity> remembered = rememberedIn(object);
        return new SlotIntent(
                spec.wantedType().orElse(null),
                remembered.map(VgpuIdentity::deviceId).orElse(Names.deviceId(node, slot)),
                remembered.orElse(null),
                invalid.orElse(null));
    }

    private static Optional<VgpuIdentity> rememberedIn(VGPUDevice object) {
        Map<String, String> annotations = object.getMetadata().getAnnotations();
        String type = annotations.get(Keys.DEVICE_TYPE_ANNOTATION);
        return Optional.ofNullable(annotations.get(Keys.DEVICE_ID_ANNOTATION))
                .filter(Names::isDeviceId)
                .flatMap(id -> Optional.ofNullable(type).map(name -> new VgpuIdentity(id, name)));
    }

    private static Optional<Finding> expect(String field, @Nullable String actual, PciAddress expected) {
        return expect(field, PciAddress.parse(actual).map(PciAddress::toString).orElse(actual), expected.toString());
    }

    private static Optional<Finding> expect(String field, @Nullable String actual, String expected) {
        if (expected.equals(actual)) {
            return Optional.empty();
        }
        return Optional.of(Reason.INVALID_SPEC.because("spec." + field + " is \"" + requireNonNullElse(actual, "")
                + "\", but this object stands for " + expected + ". Nothing is changed until it is set back."));
    }
}
