package io.harvesterhci.vgpu.agent.passthrough.objects;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The resource names of one PCIDevice. A stored one is kept, since another copy of the id lists may give another.
 *
 * @param served the one in its status
 * @param pooled the one that it shares with the others of its model
 * @param override the text of its annotation, which may be no name at all
 */
public record ResourceNaming(String served, String pooled, Optional<String> override) {
    public static ResourceNaming of(PCIDevice device, Supplier<String> derived) {
        Optional<String> override = Metadata.annotation(device, Keys.OVERRIDE_RESOURCE_ANNOTATION);
        Optional<String> stored = Optional.ofNullable(device.getStatus())
                .map(PCIDevice.Status::resourceName)
                .filter(PassthroughNames::isResource);
        String pooled = Metadata.annotation(device, Keys.POOLED_RESOURCE_ANNOTATION)
                .filter(PassthroughNames::isResource)
                .or(() -> stored.filter(name -> !override.equals(Optional.of(name))))
                .orElseGet(derived);
        return new ResourceNaming(stored.orElse(pooled), pooled, override);
    }

    /** The one that it is to have. A bad override changes nothing. */
    public String wanted() {
        return override.map(name -> PassthroughNames.isResource(name) ? name : served)
                .orElse(pooled);
    }

    public Optional<Finding> problem() {
        return override.filter(name -> !PassthroughNames.isResource(name))
                .map(name -> Reason.INVALID_SPEC.because(
                        "The PCIDevice's annotation " + Keys.OVERRIDE_RESOURCE_ANNOTATION + " is \"" + name
                                + "\". Set it to a name such as example.com/licence-card that no vGPU type has."));
    }

    public ResourceNaming pinned(String objectName) {
        return new ResourceNaming(
                served, pooled, override.or(() -> Optional.of(PassthroughNames.pinned(pooled, objectName))));
    }

    /** An override that the administrator has chosen stays. */
    public ResourceNaming unpinned(String objectName) {
        return new ResourceNaming(
                served, pooled, override.filter(name -> !name.equals(PassthroughNames.pinned(pooled, objectName))));
    }

    /** The pooled name is noted for as long as the status does not keep it. */
    public Map<String, Optional<String>> annotations() {
        boolean isInStatus = served.equals(pooled) && wanted().equals(pooled);
        return Map.of(
                Keys.OVERRIDE_RESOURCE_ANNOTATION,
                override,
                Keys.POOLED_RESOURCE_ANNOTATION,
                isInStatus ? Optional.empty() : Optional.of(pooled));
    }
}
