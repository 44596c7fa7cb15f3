package io.harvesterhci.vgpu.manager.pool;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.PCIDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.model.Names;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.pool.Pool;
import io.harvesterhci.vgpu.model.pool.PoolPlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * From 1.8, Harvester's validator refuses a VM whose resource no PCIDevice has, so each on-demand type gets one. It is
 * on no node, where that controller would delete it for having no function, and has no claim.
 */
final class Placeholders {
    private final Fleet fleet;
    private final ApiWriter writer;

    Placeholders(Fleet fleet, ApiWriter writer) {
        this.fleet = fleet;
        this.writer = writer;
    }

    void keep(Pass pass, Survey survey) {
        Map<String, String> typesByName = new TreeMap<>();
        survey.plan().cards().stream()
                .flatMap(card -> card.types().filter(card.cut().onDemand()::contains))
                .distinct()
                .filter(this::isNeededFor)
                .forEach(type -> typesByName.put(nameFor(type), type));
        typesByName.forEach((name, type) -> fleet.stock()
                .devices()
                .get(name)
                .or(() -> create(pass, name, type))
                .ifPresent(device -> {
                    PCIDevice.Status status = new PCIDevice.Status(
                            null,
                            null,
                            null,
                            null,
                            null,
                            null,
                            null,
                            survey.catalogue().resourceOf(type),
                            "vGPU " + type + ", made on demand");
                    if (!status.equals(device.getStatus())) {
                        pass.attempt("describe PCIDevice " + name, () -> writer.replaceStatus(device, status));
                    }
                }));
        // A card lists no types for a while after a reboot, and its VMs must stay editable.
        List<Pool> pools = survey.plan().pools().stream().map(PoolPlan::pool).toList();
        for (PCIDevice device : fleet.stock().devices().list()) {
            Metadata.annotation(device, Keys.PLACEHOLDER_ANNOTATION)
                    .filter(type -> !isNeededFor(type)
                            || pools.stream()
                                    .noneMatch(pool -> pool.onDemandAmong(
                                                    List.of(Reclaimed.regular(type)),
                                                    fleet.hasFeature(VGPUNode.RECLAIM))
                                            .contains(type)))
                    .filter(type -> !device.isMarkedForDeletion())
                    .ifPresent(type -> pass.delete(writer, device));
        }
    }

    /** Whether a VM that asks for the type would be refused for want of one. */
    boolean isMissingFor(String type) {
        return isNeededFor(type)
                && fleet.stock()
                        .devices()
                        .get(nameFor(type))
                        .map(PCIDevice::getStatus)
                        .map(PCIDevice.Status::resourceName)
                        .isEmpty();
    }

    /** Before 1.8 it knows a reclaimed vGPU in no other way, and then only as a host device. */
    private boolean isNeededFor(String type) {
        return fleet.stock()
                .controller()
                .filter(stock -> stock.usesClaims() || Reclaimed.is(type))
                .isPresent();
    }

    private Optional<PCIDevice> create(Pass pass, String name, String type) {
        PCIDevice device = new PCIDevice();
        device.setMetadata(new ObjectMetaBuilder()
                .withName(name)
                .addToAnnotations(Keys.PLACEHOLDER_ANNOTATION, type)
                .build());
        return pass.attempt("create PCIDevice " + name, () -> writer.create(device));
    }

    private static String nameFor(String type) {
        return "on-demand-" + Names.typeObject(type);
    }
}
