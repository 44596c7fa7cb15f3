package io.harvesterhci.vgpu.lab.bench;

import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.lab.faults.live.Waits;
import java.io.IOException;

/** node1 with eight L40S, each cut into 32 vGPUs. */
final class FullNode {
    static final String NAME = "node1";
    static final String TYPE = "NVIDIA L40S-1Q";
    static final int PER_CARD = 32;
    static final int VGPUS = 256;

    private FullNode() {}

    /** Fills it, unless an earlier benchmark has. */
    static Kubelet fill(Lab lab) throws IOException {
        if (lab.api.resources(VGPUPool.class).withName("full").get() == null) {
            lab.createPool("full", "vgpus: [{type: '" + TYPE + "', count: " + PER_CARD + "}]");
        }
        Kubelet kubelet = new Kubelet(lab.node(NAME), TYPE);
        kubelet.await(count -> count == VGPUS);
        Waits.until("the pool", () -> lab.isReady(VGPUPool.class, "full"));
        lab.awaitQuiet();
        return kubelet;
    }
}
