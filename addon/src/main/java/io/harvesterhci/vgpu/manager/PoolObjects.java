package io.harvesterhci.vgpu.manager;

import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Store;

/**
 * What pools need beyond the rest of the fleet.
 *
 * @param pods all of the cluster's, since each takes room on its node
 */
public record PoolObjects(Store<VGPUPool> pools, Store<VGPUCapacity> capacities, Store<Pod> pods) {}
