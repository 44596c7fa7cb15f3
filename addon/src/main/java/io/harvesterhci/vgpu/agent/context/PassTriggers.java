package io.harvesterhci.vgpu.agent.context;

/** Asks for a pass to run soon. Safe to call from any thread. */
public interface PassTriggers {
    void node();

    void gpu(String objectName);

    void passthrough();
}
