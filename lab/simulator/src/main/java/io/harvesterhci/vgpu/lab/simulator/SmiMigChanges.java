package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.InstanceProfile.Slot;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** The commands of {@code nvidia-smi mig} that create and destroy. Without {@code -gi} they take every instance. */
final class SmiMigChanges {
    private final Machine machine;
    private final VgpuManager manager;
    private final SmiArguments arguments;
    private final String command;

    SmiMigChanges(Machine machine, VgpuManager manager, SmiArguments arguments, String command) {
        this.machine = machine;
        this.manager = manager;
        this.arguments = arguments;
        this.command = command;
    }

    Reply createInstances(SmiGpu gpu) {
        return gpu.inMigMode(() -> Reply.ofEach(arguments.values("-cgi"), item -> create(gpu, item)));
    }

    Reply createComputeInstances(SmiGpu gpu) {
        return onChosen(gpu, instance -> createCompute(gpu, instance));
    }

    Reply destroyComputeInstances(SmiGpu gpu) {
        return onChosen(gpu, instance -> destroyCompute(gpu, instance));
    }

    Reply destroyInstances(SmiGpu gpu) {
        return onChosen(gpu, instance -> destroy(gpu, instance));
    }

    private Reply onChosen(SmiGpu gpu, Function<GpuInstance, Reply> step) {
        List<GpuInstance> chosen = gpu.card().mig.instances().stream()
                .filter(instance ->
                        !arguments.has("-gi") || arguments.values("-gi").contains(String.valueOf(instance.id)))
                .toList();
        return gpu.inMigMode(
                () -> chosen.isEmpty() ? Nvml.NOT_FOUND.reply("No GPU instances found") : Reply.ofEach(chosen, step));
    }

    /** An item is a profile's id or name, and perhaps a colon and a start. */
    private Reply create(SmiGpu gpu, String item) {
        List<String> parts = List.of(item.split(":", 2));
        Predicate<Slot> wanted = slot -> parts.size() == 1 || parts.get(1).equals(String.valueOf(slot.start()));
        Optional<InstanceProfile> profile = gpu.card().model.instanceProfiles().stream()
                .filter(each -> parts.get(0).equals(String.valueOf(each.id()))
                        || parts.get(0).equals(each.name()))
                .filter(each -> each.slots().stream().anyMatch(wanted))
                .findFirst();
        if (profile.isEmpty()) {
            return cannotCreate(Nvml.INVALID_ARGUMENT, gpu, item);
        }
        MigState mig = gpu.card().mig;
        Optional<Slot> slot =
                mig.freeSlots(profile.get()).stream().filter(wanted).findFirst();
        if (slot.isEmpty() || (machine.has(Fault.SECOND_INSTANCE_FAILS) && !mig.instancesById.isEmpty())) {
            return cannotCreate(Nvml.INSUFFICIENT_RESOURCES, gpu, item);
        }
        GpuInstance instance = mig.create(profile.get(), slot.get());
        String created = "Successfully created GPU instance ID %2d on GPU %2d using profile MIG %s (ID %2d)\n"
                .formatted(instance.id, gpu.number(), instance.profile.name(), instance.profile.id());
        return (arguments.has("-C") ? createCompute(gpu, instance) : Reply.OK).after(created);
    }

    private Reply createCompute(SmiGpu gpu, GpuInstance instance) {
        String where = "on GPU %2d GPU instance ID %2d using profile".formatted(gpu.number(), instance.id);
        if (instance.hasComputeInstance || machine.has(Fault.COMPUTE_INSTANCE_FAILS)) {
            return Nvml.INSUFFICIENT_RESOURCES.reply(
                    "Unable to create a compute instance " + where + " default", "Failed to create compute instances");
        }
        instance.hasComputeInstance = true;
        return new Reply(
                0,
                "Successfully created compute instance ID  0 %s MIG %s (ID %2d)\n"
                        .formatted(where, instance.profile.name(), instance.profile.computeId()));
    }

    private Reply destroyCompute(SmiGpu gpu, GpuInstance instance) {
        if (!instance.hasComputeInstance) {
            return Nvml.NOT_FOUND.reply("No compute instances found");
        }
        String subject = "compute instance ID  0 from GPU %2d GPU instance ID %2d".formatted(gpu.number(), instance.id);
        List<Vgpu> backed = gpu.card().vgpusIn(instance);
        manager.checkIdle(backed, command);
        if (backed.stream().anyMatch(vgpu -> vgpu.holder != null)
                && !machine.has(Quirk.BUSY_INSTANCE_CAN_BE_DESTROYED)) {
            return Nvml.IN_USE.reply("Unable to destroy " + subject, "Failed to destroy compute instances");
        }
        instance.hasComputeInstance = false;
        return new Reply(0, "Successfully destroyed " + subject + "\n");
    }

    private Reply destroy(SmiGpu gpu, GpuInstance instance) {
        String subject = "GPU instance ID %2d from GPU %2d".formatted(instance.id, gpu.number());
        List<Vgpu> backed = gpu.card().vgpusIn(instance);
        manager.checkIdle(backed, command);
        if (instance.hasComputeInstance
                || machine.has(Fault.INSTANCE_IN_USE)
                || (!backed.isEmpty() && !machine.has(Quirk.BUSY_INSTANCE_CAN_BE_DESTROYED))) {
            return Nvml.IN_USE.reply("Unable to destroy " + subject, "Failed to destroy GPU instances");
        }
        manager.discard(gpu.card(), backed);
        gpu.card().mig.instancesById.remove(instance.id);
        return new Reply(0, "Successfully destroyed " + subject + "\n");
    }

    private static Reply cannotCreate(Nvml error, SmiGpu gpu, String item) {
        return error.reply(
                "Unable to create a GPU instance on GPU %2d using profile %s".formatted(gpu.number(), item),
                "Failed to create GPU instances");
    }
}
