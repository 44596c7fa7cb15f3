package io.harvesterhci.vgpu.api;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One GPU and its switch. The name and fields are those of Harvester's own controller. */
@Group("devices.harvesterhci.io")
@Version("v1beta1")
@Plural("sriovgpudevices")
public final class SRIOVGPUDevice extends CustomResource<SRIOVGPUDevice.Spec, SRIOVGPUDevice.Status> {
    private static final long serialVersionUID = 1L;

    /** Anyone with access may have written this, so nothing in it is trusted. */
    @ApiRecord
    public record Spec(@Nullable String address, @Nullable String nodeName, boolean enabled) {}

    /** Harvester's UI shows the GPU as enabled once both lists have items. */
    @ApiRecord
    public record Status(List<String> vfAddresses, List<String> vGPUDevices, List<Condition> conditions)
            implements HasConditions {
        public Status {
            vfAddresses = Absent.asEmpty(vfAddresses);
            vGPUDevices = Absent.asEmpty(vGPUDevices);
            conditions = Absent.asEmpty(conditions);
        }
    }

    /** The pool that has claimed it, which may since have been deleted. */
    public Optional<String> poolName() {
        return Optional.ofNullable(getMetadata().getLabels().get(Keys.POOL_LABEL));
    }

    @Override
    protected Spec initSpec() {
        return new Spec(null, null, false);
    }
}
