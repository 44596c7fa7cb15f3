package io.harvesterhci.vgpu.api;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One slot of a GPU, and the vGPU that it should hold. The name and fields are those of Harvester's own controller. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("vgpudevices")
public final class VGPUDevice extends CustomResource<VGPUDevice.Spec, VGPUDevice.Status> {
    /** The value of {@code status.vGPUStatus} while a vGPU exists. */
    public static final String CONFIGURED = "vGPUConfigured";

    private static final long serialVersionUID = 1L;

    /** Anyone with access may have written this, so nothing in it is trusted. */
    @ApiRecord
    public record Spec(
            @Nullable String address,
            @Nullable String nodeName,
            @Nullable String parentGPUDeviceAddress,
            boolean enabled,
            @Nullable String vGPUTypeName) {
        /** The type that is asked for. A disabled spec may still name one. */
        public Optional<String> wantedType() {
            return Optional.ofNullable(vGPUTypeName).filter(name -> enabled && !name.isBlank());
        }
    }

    /**
     * What the host has in this slot.
     *
     * @param availableTypes the types that fit now, by name, each with the driver's id for it
     */
    @ApiRecord
    public record Status(
            @Nullable String vGPUStatus,
            @Nullable String uuid,
            @Nullable String configureVGPUTypeName,
            Map<String, String> availableTypes,
            List<Condition> conditions)
            implements HasConditions {
        public Status {
            availableTypes = Absent.asEmpty(availableTypes);
            conditions = Absent.asEmpty(conditions);
        }
    }

    @Override
    protected Spec initSpec() {
        return new Spec(null, null, null, false, null);
    }
}
