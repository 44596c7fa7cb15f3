package io.harvesterhci.vgpu.manager.vm;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import io.harvesterhci.vgpu.kubevirt.Lifecycle;
import io.harvesterhci.vgpu.manager.pass.ManagerPass;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Tells the VMs that a reboot has left stopped why they are. To know them, it notes on each in which boot it ran. */
final class RebootNotifier {
    /** A VM that stops for a shutdown does so while its node still looks well. */
    private static final Duration SHUTDOWN_TIME = Duration.ofMinutes(5);
    /** KubeVirt asks for a restart in the VM, and we may see its instance go first. */
    private static final Duration RESTART_TIME = Duration.ofSeconds(5);

    private final ConditionTimer timer = new ConditionTimer();

    /** Takes the node on which the VM holds devices, if any, and returns the note that it should have now. */
    Optional<String> follow(
            ManagerPass pass, VirtualMachine vm, Optional<VirtualMachineInstance> instance, Optional<String> node) {
        Optional<String> note = Metadata.annotation(vm, Keys.LAST_BOOT_ANNOTATION);
        if (Set.of("Always", "Halted").contains(Lifecycle.runStrategy(vm))) {
            return Optional.empty();
        }
        if (instance.filter(found -> !Lifecycle.hasEnded(found)).isPresent()) {
            return whileLive(pass, note, instance.get(), node);
        }
        boolean staysStopped = note.isPresent() && !Lifecycle.startsAgain(vm, instance);
        return staysStopped && awaitsReboot(pass, vm, note.get()) ? note : Optional.empty();
    }

    void endPass() {
        timer.endPass();
    }

    /** For a moment after a reboot the old instance still counts as running, so a note is tied to its instance. */
    private Optional<String> whileLive(
            ManagerPass pass, Optional<String> note, VirtualMachineInstance instance, Optional<String> node) {
        String suffix = " " + instance.getMetadata().getUid();
        if (note.isPresent() && note.get().endsWith(suffix)) {
            return note;
        }
        if (node.isEmpty() || Lifecycle.nodeOf(instance).isEmpty()) {
            return Optional.empty();
        }
        return bootOf(pass, node.get()).map(boot -> boot + suffix);
    }

    /** Whether it is still open if a reboot has stopped the VM. Once that is sure, the VM is told. */
    private boolean awaitsReboot(ManagerPass pass, VirtualMachine vm, String note) {
        String node = note.split(" ", -1)[0];
        Optional<String> boot = bootOf(pass, node);
        String key = vm.getMetadata().getUid() + " " + note;
        if (boot.isEmpty()) {
            return false;
        }
        if (note.startsWith(boot.get() + " ")) {
            return !pass.cluster().isReady(node) || !timer.hasLasted(pass, "stopped " + key, SHUTDOWN_TIME);
        }
        if (!timer.hasLasted(pass, "rebooted " + key, RESTART_TIME)) {
            return true;
        }
        if (timer.isNew(pass, "told " + key)) {
            String message = "Node " + node + " has rebooted, and the run strategy " + Lifecycle.runStrategy(vm)
                    + " does not start this VM again. Start it, or choose the run strategy Always.";
            pass.events().warning(vm, "StoppedByReboot", message);
        }
        return false;
    }

    private static Optional<String> bootOf(ManagerPass pass, String node) {
        return pass.cluster().nodes().get(node).flatMap(Reports::bootOf).map(id -> node + " " + id);
    }
}
