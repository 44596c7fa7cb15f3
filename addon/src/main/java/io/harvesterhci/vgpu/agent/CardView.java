package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.model.CardIntent;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.Plan;
import io.harvesterhci.vgpu.model.Surroundings;

/** One look at a card: its hardware, its objects, what they ask for, who uses it, and what follows from that. */
record CardView(Gpu gpu, CardObjects objects, CardIntent intent, Surroundings surroundings, Plan plan) {}
