package io.harvesterhci.vgpu.lab.kernel;

import org.junit.jupiter.api.Nested;

class SimulatorContractTest {
    @Nested
    class Vgpus extends VgpuContract {
        Vgpus() {
            super(new SimulatedHost());
        }
    }

    @Nested
    class Passthrough extends PassthroughContract {
        Passthrough() {
            super(new SimulatedHost());
        }
    }

    @Nested
    class Nics extends NicContract {
        Nics() {
            super(new SimulatedHost());
        }
    }
}
