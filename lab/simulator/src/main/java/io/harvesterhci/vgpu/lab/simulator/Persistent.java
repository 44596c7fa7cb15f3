package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import java.util.Set;

/** What one boot hands to the next. Cards are named by their position. */
record Persistent(Kernel kernel, Set<Quirk> quirks, Set<Integer> migCards) {
    static final Persistent FACTORY = new Persistent(Kernel.DEFAULT, Set.of(), Set.of());
}
