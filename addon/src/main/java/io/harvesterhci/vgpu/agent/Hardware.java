package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.host.HostException;
import io.harvesterhci.vgpu.model.Step;
import java.util.function.BooleanSupplier;

/** One card's hardware: the ways to look at it, and to change it. */
final class Hardware {
    private final DriverWatch driver;
    private final CardObserver observer;
    private final CardActuator cardActuator;
    private final SlotActuator slotActuator;
    private final BooleanSupplier halted;

    Hardware(
            DriverWatch driver,
            CardObserver observer,
            CardActuator cardActuator,
            SlotActuator slotActuator,
            BooleanSupplier halted) {
        this.driver = driver;
        this.observer = observer;
        this.cardActuator = cardActuator;
        this.slotActuator = slotActuator;
        this.halted = halted;
    }

    DriverWatch driver() {
        return driver;
    }

    CardObserver observer() {
        return observer;
    }

    void take(CardView view, Step step) throws HostException, InterruptedException {
        if (halted.getAsBoolean()) {
            throw new InterruptedException("the agent is stopping");
        }
        if (step instanceof Step.OnCard change) {
            cardActuator.take(view, change);
        } else if (step instanceof Step.Create create) {
            slotActuator.create(view.gpu(), create);
        } else if (step instanceof Step.Remove remove) {
            slotActuator.remove(view.gpu(), remove);
        }
    }
}
