package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.host.HostException;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.Step;
import io.harvesterhci.vgpu.model.Vgpu;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** One card's hardware: the ways to look at it, and to change it. */
final class Hardware {
    private final DriverWatch driver;
    private final CardObserver observer;
    private final CardActuator cardActuator;
    private final SlotActuator slotActuator;
    private final BooleanSupplier halted;
    private final BooleanSupplier owner;

    Hardware(
            DriverWatch driver,
            CardObserver observer,
            CardActuator cardActuator,
            SlotActuator slotActuator,
            BooleanSupplier halted,
            BooleanSupplier owner) {
        this.driver = driver;
        this.observer = observer;
        this.cardActuator = cardActuator;
        this.slotActuator = slotActuator;
        this.halted = halted;
        this.owner = owner;
    }

    /** Whether we may write it. That can end between any two steps. */
    boolean isOurs() {
        return owner.getAsBoolean();
    }

    DriverWatch driver() {
        return driver;
    }

    CardObserver observer() {
        return observer;
    }

    void take(CardView view, Step step) throws HostException, InterruptedException {
        if (!mayAct()) {
            return;
        }
        observer.distrustLastLook();
        if (step instanceof Step.OnCard change) {
            cardActuator.take(view, change);
        } else if (step instanceof Step.Create create) {
            slotActuator.create(view.gpu(), create);
        } else if (step instanceof Step.Remove remove) {
            slotActuator.remove(view.gpu(), remove);
        }
    }

    /** Empty where the step has been overtaken. */
    Optional<Vgpu> create(Gpu gpu, Step.Create step) throws HostException, InterruptedException {
        return mayAct() ? slotActuator.create(gpu, step) : Optional.empty();
    }

    private boolean mayAct() throws InterruptedException {
        if (halted.getAsBoolean()) {
            throw new InterruptedException("the agent is stopping");
        }
        return isOurs();
    }
}
