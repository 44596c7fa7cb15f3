package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.HostException;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.CardIntent;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Plan;
import io.harvesterhci.vgpu.model.Planner;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Step;
import io.harvesterhci.vgpu.model.Surroundings;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** One card's pass: look, act on the plan, and look again until nothing more can be done now. */
final class CardReconciler {
    private final PciAddress address;
    private final GpuHost host;
    private final DeviceObjects deviceObjects;
    private final ObjectUpkeep upkeep;
    private final Lookout lookout;
    private final Offers offers;
    private final Actuator actuator;
    private final CardStatus status;
    private final Setbacks setbacks = new Setbacks();

    CardReconciler(
            PciAddress address,
            GpuHost host,
            DeviceObjects deviceObjects,
            ObjectUpkeep upkeep,
            Lookout lookout,
            Offers offers,
            Actuator actuator,
            CardStatus status) {
        this.address = address;
        this.host = host;
        this.deviceObjects = deviceObjects;
        this.upkeep = upkeep;
        this.lookout = lookout;
        this.offers = offers;
        this.actuator = actuator;
        this.status = status;
    }

    void reconcile(Pass pass) throws InterruptedException {
        Set<Step> tried = new HashSet<>();
        Optional<CardView> view = look(pass);
        while (view.isPresent() && act(pass, view.get(), tried)) {
            view = look(pass);
        }
        view.ifPresent(last -> finish(pass, last));
    }

    /** Objects are read anew each time, because a driver command can take minutes. */
    private Optional<CardView> look(Pass pass) {
        return deviceObjects.of(address).map(stored -> {
            Gpu gpu = host.observe(address);
            CardObjects objects = deviceObjects.addMissingSlots(pass, stored, gpu);
            CardIntent intent = deviceObjects.intentOf(address, objects);
            Surroundings surroundings = lookout.around(pass, gpu, intent);
            Plan plan = Planner.plan(gpu, intent, surroundings);
            setbacks.retain(plan.steps()).forEach(failure -> status.warn(objects, failure));
            CardView view = new CardView(gpu, objects, intent, surroundings, plan.explainedBy(setbacks.findings()));
            offers.update(pass, address, Offer.allOf(view));
            return view;
        });
    }

    /** Takes each step that is due, at most once in a pass, and says whether there was any. */
    private boolean act(Pass pass, CardView view, Set<Step> tried) throws InterruptedException {
        boolean acted = false;
        for (Step step : view.plan().steps()) {
            if (!setbacks.isDue(pass, step)) {
                continue;
            }
            if (!tried.add(step)) {
                pass.retrySoon();
                continue;
            }
            // These can take long or block, and a wait needs a reason.
            if (!acted && !(step instanceof Step.Create)) {
                status.publish(pass, view);
            }
            acted = true;
            try {
                actuator.take(view.gpu(), step);
            } catch (HostException e) {
                setbacks.add(step, e.finding(), pass.now());
            }
        }
        return acted;
    }

    private void finish(Pass pass, CardView view) {
        CardObjects remaining = upkeep.after(pass, view);
        status.publish(pass, new CardView(view.gpu(), remaining, view.intent(), view.surroundings(), view.plan()));
        // The driver lists its types a moment after the VFs appear, and no event tells of it.
        if (view.plan().card().finding().is(Reason.NO_TYPES_OFFERED)) {
            pass.retrySoon();
        }
    }
}
