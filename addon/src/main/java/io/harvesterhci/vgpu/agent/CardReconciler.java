package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.host.HostException;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.CompanionPlanner;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Plan;
import io.harvesterhci.vgpu.model.Planner;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Situation;
import io.harvesterhci.vgpu.model.Step;
import io.harvesterhci.vgpu.model.Surroundings;
import io.harvesterhci.vgpu.model.Xids;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One card's pass: look, ask the driver or act on the plan, and look again until nothing more can be done now. */
final class CardReconciler {
    private final PciAddress address;
    private final Hardware hardware;
    private final DeviceObjects deviceObjects;
    private final ObjectUpkeep upkeep;
    private final Lookout lookout;
    private final Offers offers;
    private final CardStatus status;
    private final Consumer<CardView> onLook;
    private final Figures figures;
    private final HeadStart headStart;
    private final Setbacks setbacks = new Setbacks();
    private @Nullable CardView lastView;

    CardReconciler(
            PciAddress address,
            Hardware hardware,
            DeviceObjects deviceObjects,
            ObjectUpkeep upkeep,
            Lookout lookout,
            Offers offers,
            CardStatus status,
            Consumer<CardView> onLook,
            Figures figures) {
        this.onLook = onLook;
        this.address = address;
        this.hardware = hardware;
        this.deviceObjects = deviceObjects;
        this.upkeep = upkeep;
        this.lookout = lookout;
        this.offers = offers;
        this.status = status;
        this.figures = figures;
        headStart = new HeadStart(hardware, deviceObjects, lookout, offers);
    }

    void reconcile(Pass pass) throws InterruptedException {
        if (lastView != null) {
            headStart.take(pass, lastView);
        }
        Set<Step> tried = new HashSet<>();
        Optional<CardView> view = look(pass);
        while (view.isPresent() && (ask(pass, view.get()) || act(pass, view.get(), tried))) {
            view = look(pass);
        }
        lastView = view.orElse(null);
        if (hardware.isOurs()) {
            view.ifPresent(last -> finish(pass, last));
        } else {
            deviceObjects.of(address).ifPresent(objects -> lookOn(pass, objects));
        }
    }

    /** A companion reads sysfs alone: even a question to the driver can take the lock that sriov-manage needs. */
    private void lookOn(Pass pass, CardObjects objects) {
        hardware.driver().forget();
        setbacks.retain(List.of());
        Situation situation = hardware.observer().observe(objects, deviceObjects.intentOf(address, objects));
        Surroundings surroundings = lookout.glance(situation);
        CardView view = new CardView(
                Role.COMPANION,
                situation,
                hardware.observer().xids(),
                objects,
                surroundings,
                CompanionPlanner.plan(situation, surroundings));
        upkeep.noteHolders(pass, view);
        onLook.accept(view);
        status.publish(pass, view);
    }

    /** Objects are read anew each time, because a driver command can take minutes. */
    private Optional<CardView> look(Pass pass) {
        return deviceObjects.of(address).filter(stored -> hardware.isOurs()).map(stored -> {
            // Read first, so that an XID that this look may have missed counts as news.
            Xids xids = hardware.observer().xids();
            Situation found = hardware.observer().observe(stored, deviceObjects.intentOf(address, stored));
            CardObjects objects = deviceObjects.addMissing(pass, stored, found);
            Situation situation = objects.equals(stored)
                    ? found
                    : new Situation(found.gpu(), found.driver(), deviceObjects.intentOf(address, objects));
            Surroundings surroundings = lookout.around(pass, situation);
            Plan plan = Planner.plan(situation, surroundings);
            setbacks.retain(plan.steps())
                    .forEach(failure -> status.warn(objects, failure.reason().code(), failure.message()));
            hardware.driver().takeDrifts().forEach(drift -> status.warn(objects, "Drifted", drift));
            CardView view = new CardView(
                    Role.OWNER, situation, xids, objects, surroundings, plan.explainedBy(setbacks.findings()));
            offers.update(pass, address, Offer.allOf(view), xids);
            onLook.accept(view);
            return view;
        });
    }

    private boolean ask(Pass pass, CardView view) throws InterruptedException {
        return hardware.driver().refresh(pass, view, () -> status.publish(pass, view));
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
                hardware.take(view, step);
            } catch (HostException e) {
                setbacks.add(step, e.finding(), pass.now());
                figures.failed(e.finding());
            }
            // It may have taken minutes, after which the rest of the plan is stale.
            if (step instanceof Step.OnCard) {
                break;
            }
        }
        return acted;
    }

    private void finish(Pass pass, CardView view) {
        status.publish(pass, view.with(upkeep.after(pass, view)));
        // The driver lists its types a moment after it has bound or made VFs, and no event tells of it.
        Finding finding = view.plan().card().finding();
        if (finding.is(Reason.NO_TYPES_OFFERED) || finding.is(Reason.DRIVER_NOT_READY)) {
            pass.retrySoon();
        }
        // Nor does any tell that the kubelet has caught up, or answers again.
        Finding sharing = view.sharing().finding();
        if (!view.sharing().reclaimed().isEmpty()
                && (sharing.is(Reason.HOLDER_UNKNOWN) || sharing.is(Reason.LOOKUP_FAILED))) {
            pass.retrySoon();
        }
    }
}
