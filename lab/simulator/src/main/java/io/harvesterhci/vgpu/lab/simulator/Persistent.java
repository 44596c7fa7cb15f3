package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.Kernel;
import java.util.Set;

/** What one boot hands to the next. MIG cards are named by their position, and pulled ones by their address. */
record Persistent(Kernel kernel, Set<Quirk> quirks, Set<Integer> migCards, Set<String> pulled, Fittings fittings) {
    static final Persistent FACTORY = new Persistent(Kernel.DEFAULT, Set.of(), Set.of(), Set.of(), Fittings.FACTORY);
}
