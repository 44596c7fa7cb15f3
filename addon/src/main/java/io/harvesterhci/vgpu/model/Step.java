package io.harvesterhci.vgpu.model;

import java.util.List;

/** One change to the hardware. */
public sealed interface Step {
    /** A change to the whole card. It needs the driver's tools, and so waits for its turn on the node. */
    sealed interface OnCard extends Step {}

    /** Gives a card that has no driver to NVIDIA's. */
    record Bind() implements OnCard {}

    /** Switches all of a card's virtual functions on or off. */
    record SwitchVfs(boolean on) implements OnCard {}

    /** Switches MIG mode, which the driver does only while the virtual functions are off. */
    record SwitchMig(boolean on) implements OnCard {}

    /** Switches mixed-size mode, which the driver does only on an empty card. */
    record SwitchMixedSize(boolean on) implements OnCard {}

    /** Destroys idle GPU instances, and then creates all of the new ones or none. */
    record ChangeLayout(List<MigInstance> destroy, List<NewInstance> create) implements OnCard {
        public boolean isEmpty() {
            return destroy.isEmpty() && create.isEmpty();
        }
    }

    /** A GPU instance to create, and where. */
    record NewInstance(MigProfile profile, Span span) {
        public boolean is(MigInstance instance) {
            return instance.profileId() == profile.id() && instance.span().equals(span);
        }
    }

    /** Makes a vGPU; {@code restores} says that it existed before and was lost. Only an mdev takes the UUID. */
    record Create(SlotAddress slot, VgpuType type, String uuid, boolean restores) implements Step {}

    /** Removes an idle vGPU that the kubelet no longer lists. */
    record Remove(SlotAddress slot, VgpuType type, String deviceId) implements Step {}
}
