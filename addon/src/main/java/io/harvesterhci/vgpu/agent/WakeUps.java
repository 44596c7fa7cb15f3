package io.harvesterhci.vgpu.agent;

/** Asks for a pass to run soon. Safe to call from any thread. */
public interface WakeUps {
    void node();

    void gpu(String objectName);
}
