package io.harvesterhci.vgpu.agent.device;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.kubevirt.Permit;
import io.harvesterhci.vgpu.kubevirt.PermitList;
import io.kubevirt.v1.KubeVirt;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads from the KubeVirt object whether a device may be made. It needs no manager, so a restore needs none. Any
 * thread may call.
 */
public final class PermitWatch {
    /** virt-handler watches the same object as we do, and nothing tells when it has caught up. */
    private static final Duration PROPAGATION_TIME = Duration.ofSeconds(1);

    /** The types that KubeVirt would not accept, with the cause, and those that virt-handler may not know yet. */
    public record Verdicts<T>(Map<T, Finding> unpermitted, Set<T> justPermitted) {}

    private final Store<KubeVirt> store;
    private final ObjectName name;
    private final Map<Permit, Instant> firstSeen = new HashMap<>();

    public PermitWatch(Store<KubeVirt> store, ObjectName name) {
        this.store = store;
        this.name = name;
    }

    /** Takes the entry that each type of device needs. A message calls the type by its text. */
    public synchronized <T> Verdicts<T> check(ReconcilePass pass, Map<T, Permit> needed) {
        Optional<KubeVirt> kubeVirt = store.list().stream().findFirst();
        PermitList list = kubeVirt.map(PermitList::new).orElse(PermitList.NONE);
        firstSeen.keySet().retainAll(list.external());
        list.external().forEach(entry -> firstSeen.putIfAbsent(entry, pass.now()));

        Verdicts<T> verdicts = new Verdicts<>(new HashMap<>(), new HashSet<>());
        needed.forEach((type, permit) -> {
            Optional<Finding> refusal = kubeVirt.isEmpty() ? absent() : refusal(list, permit, type.toString());
            refusal.ifPresent(finding -> verdicts.unpermitted().put(type, finding));
            Optional<Instant> since = list.entryThatAdmits(permit).map(firstSeen::get);
            if (since.isPresent() && !pass.reached(since.get().plus(PROPAGATION_TIME))) {
                verdicts.justPermitted().add(type);
            }
        });
        return verdicts;
    }

    /** For a whole device, which virt-handler would serve too if an entry of its own selects the model. */
    public Optional<Finding> conflictOncePassedThrough(Permit permit) {
        return store.list().stream()
                .flatMap(kubeVirt -> new PermitList(kubeVirt).servingOncePassedThrough(permit).stream())
                .findFirst()
                .map(this::conflictWith);
    }

    private Finding conflictWith(Permit other) {
        return Reason.PERMIT_CONFLICT.because("KubeVirt " + name + " has virt-handler serve "
                + other.selector() + " as " + other.resourceName()
                + ". Remove that entry from permittedHostDevices, or set its externalResourceProvider.");
    }

    private Optional<Finding> refusal(PermitList list, Permit permit, String type) {
        Optional<Finding> conflict = list.conflictWith(permit).map(this::conflictWith);
        if (conflict.isPresent() || list.entryThatAdmits(permit).isPresent()) {
            return conflict;
        }
        return Optional.of(list.blockedBecause()
                .map(Reason.PERMIT_BLOCKED::because)
                .orElse(Reason.WAITING_FOR_PERMIT.because("Waiting for the manager to permit " + type + " in KubeVirt "
                        + name + ". If this lasts, check the manager's pods.")));
    }

    private Optional<Finding> absent() {
        return Optional.of(Reason.NO_KUBEVIRT.because(
                "There is no KubeVirt object " + name + ". Check the chart's kubevirt.namespace and kubevirt.name."));
    }
}
