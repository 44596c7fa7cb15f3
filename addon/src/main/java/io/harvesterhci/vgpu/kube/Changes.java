package io.harvesterhci.vgpu.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;

/** Listens to a watch. */
public final class Changes {
    private Changes() {}

    public static ResourceEventHandler<HasMetadata> onAny(Runnable action) {
        return new ResourceEventHandler<>() {
            @Override
            public void onAdd(HasMetadata added) {
                action.run();
            }

            @Override
            public void onUpdate(HasMetadata before, HasMetadata after) {
                action.run();
            }

            @Override
            public void onDelete(HasMetadata deleted, boolean finalStateUnknown) {
                action.run();
            }
        };
    }
}
