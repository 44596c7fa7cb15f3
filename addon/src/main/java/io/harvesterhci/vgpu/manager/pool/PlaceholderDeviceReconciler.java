package io.harvesterhci.vgpu.manager.pool;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.pool.PoolSurvey;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.core.gpu.type.ServedType;
import io.harvesterhci.vgpu.core.pool.model.Pool;
import io.harvesterhci.vgpu.core.pool.plan.PoolPlan;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * From 1.8, Harvester's validator refuses a VM whose resource no PCIDevice has, so each on-demand type gets one. It is
 * on no node, where that controller would delete it for having no function, and has no claim.
 */
record PlaceholderDeviceReconciler(ClusterCache cluster) {
    void reconcile(ManagerPass pass, PoolSurvey survey) {
        Map<String, ServedType> typesByName = new TreeMap<>();
        survey.plan().gpus().stream()
                .flatMap(gpu -> gpu.types().filter(gpu.layout().onDemand()::contains))
                .distinct()
                .filter(this::isNeededFor)
                .forEach(type -> typesByName.put(nameFor(type), type));
        typesByName.forEach(
                (name, type) -> keep(pass, name, type, survey.catalogue().resourceOf(type)));
        // A GPU lists no types for a while after a reboot, and its VMs must stay editable.
        List<Pool> pools = survey.plan().pools().stream().map(PoolPlan::pool).toList();
        for (PCIDevice device : cluster.pciDevices().devices().list()) {
            Optional<ServedType> type =
                    Metadata.annotation(device, Keys.PLACEHOLDER_ANNOTATION).map(ServedType::parse);
            if (type.isPresent() && !device.isMarkedForDeletion() && !isStillNeeded(type.get(), pools)) {
                pass.delete(device);
            }
        }
    }

    private boolean isStillNeeded(ServedType type, List<Pool> pools) {
        boolean servesReclaimed = cluster.hasFeature(VGPUNode.RECLAIM);
        return isNeededFor(type)
                && pools.stream()
                        .flatMap(pool -> pool.onDemandAmong(List.of(type.name()), servesReclaimed).stream())
                        .anyMatch(type::equals);
    }

    /** Whether a VM that asks for the type would be refused for want of one. */
    boolean isMissingFor(ServedType type) {
        Optional<PCIDevice.Status> status =
                cluster.pciDevices().devices().get(nameFor(type)).map(PCIDevice::getStatus);
        return isNeededFor(type) && status.map(PCIDevice.Status::resourceName).isEmpty();
    }

    /** Before 1.8 it knows a reclaimed vGPU in no other way, and then only as a host device. */
    private boolean isNeededFor(ServedType type) {
        return cluster.coexistence().usesClaims()
                || (type.isReclaimed() && cluster.coexistence().isPciDevicesInstalled());
    }

    private void keep(ManagerPass pass, String name, ServedType type, String resource) {
        String description = "vGPU " + type + ", made on demand";
        PCIDevice.Status status = new PCIDevice.Status(null, null, null, null, null, null, null, resource, description);
        Optional<PCIDevice> device = cluster.pciDevices().devices().get(name).or(() -> create(pass, name, type));
        if (device.isPresent() && !status.equals(device.get().getStatus())) {
            pass.write("describe PCIDevice " + name, api -> api.replaceStatus(device.get(), status));
        }
    }

    private Optional<PCIDevice> create(ManagerPass pass, String name, ServedType type) {
        PCIDevice device = new PCIDevice();
        device.getMetadata().setName(name);
        device.getMetadata().getAnnotations().put(Keys.PLACEHOLDER_ANNOTATION, type.toString());
        return pass.write("create PCIDevice " + name, api -> api.create(device));
    }

    private static String nameFor(ServedType type) {
        return "on-demand-" + Names.typeObject(type);
    }
}
