package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.model.CardIntent;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.Plan;
import io.harvesterhci.vgpu.model.Role;
import io.harvesterhci.vgpu.model.Sharing;
import io.harvesterhci.vgpu.model.Situation;
import io.harvesterhci.vgpu.model.Surroundings;
import io.harvesterhci.vgpu.model.Xids;

/** One look at a card: its hardware, its objects, what they ask for, who uses it, and what follows from that. */
record CardView(Role role, Situation situation, Xids xids, CardObjects objects, Surroundings surroundings, Plan plan) {
    Gpu gpu() {
        return situation.gpu();
    }

    CardIntent intent() {
        return situation.intent();
    }

    Sharing sharing() {
        return surroundings.sharing();
    }

    CardView with(CardObjects newer) {
        return new CardView(role, situation, xids, newer, surroundings, plan);
    }
}
