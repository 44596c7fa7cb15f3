package io.harvesterhci.vgpu.model.pool;

import java.util.List;

/**
 * What is to happen in the whole cluster.
 *
 * @param cards every one, with a pool or not
 * @param outcomes in the order in which the VMs are served
 */
public record FleetPlan(List<PoolPlan> pools, List<CardPlan> cards, List<Outcome> outcomes) {}
