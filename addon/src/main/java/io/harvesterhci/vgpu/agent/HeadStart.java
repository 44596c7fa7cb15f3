package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.host.HostException;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.GpuMode;
import io.harvesterhci.vgpu.model.Plan;
import io.harvesterhci.vgpu.model.Planner;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Situation;
import io.harvesterhci.vgpu.model.Step;
import io.harvesterhci.vgpu.model.Surroundings;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one new request from the last look at a card, since a fresh look takes several times as long as making the
 * vGPU. It only ever adds, the driver is still asked whether the type fits, and a whole pass follows at once.
 */
final class HeadStart {
    private static final Logger LOG = LoggerFactory.getLogger(HeadStart.class);

    private final Hardware hardware;
    private final DeviceObjects deviceObjects;
    private final Lookout lookout;
    private final Offers offers;

    HeadStart(Hardware hardware, DeviceObjects deviceObjects, Lookout lookout, Offers offers) {
        this.hardware = hardware;
        this.deviceObjects = deviceObjects;
        this.lookout = lookout;
        this.offers = offers;
    }

    /** In the other modes it matters in which order vGPUs are made, and on what the driver said last. */
    void take(Pass pass, CardView last) throws InterruptedException {
        Gpu gpu = last.gpu();
        boolean atRest = last.plan().steps().isEmpty()
                && last.situation().isIn(GpuMode.EQUAL_SIZE)
                && last.xids().equals(hardware.observer().xids());
        CardObjects objects = deviceObjects
                .of(gpu.address())
                .filter(found -> atRest && asksForMore(found, gpu))
                .orElse(null);
        if (objects == null) {
            return;
        }
        Situation situation =
                new Situation(gpu, last.situation().driver(), deviceObjects.intentOf(gpu.address(), objects));
        Surroundings surroundings = lookout.around(pass, situation);
        Plan plan = Planner.plan(situation, surroundings);
        if (plan.steps().size() != 1
                || !(plan.steps().get(0) instanceof Step.Create step)
                || situation.intent().loanOf(step.slot()).asked()) {
            return;
        }
        try {
            hardware.create(gpu, step).filter(vgpu -> vgpu.iommuGroup() != null).ifPresent(vgpu -> {
                Situation after = new Situation(gpu.with(step.slot(), vgpu), situation.driver(), situation.intent());
                offers.update(
                        pass,
                        gpu.address(),
                        Offer.allOf(new CardView(Role.OWNER, after, last.xids(), objects, surroundings, plan)),
                        last.xids());
            });
        } catch (HostException e) {
            LOG.debug("Left to the pass, which sees whether the card has changed: {}", e.getMessage());
        }
    }

    private static boolean asksForMore(CardObjects objects, Gpu gpu) {
        return gpu.slots().stream()
                .anyMatch(slot -> Optional.ofNullable(objects.slots().get(slot.address()))
                        .flatMap(object -> object.getSpec().wantedType())
                        .flatMap(slot::creatable)
                        .isPresent());
    }
}
