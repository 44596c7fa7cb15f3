package io.harvesterhci.vgpu.agent.passthrough.nics;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Condition;
import io.harvesterhci.vgpu.agent.device.holders.HolderFinder;
import io.harvesterhci.vgpu.agent.passthrough.pass.HostChanges;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.Holder;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.plan.NicPlanner;
import io.harvesterhci.vgpu.core.passthrough.plan.PassthroughNames;
import io.harvesterhci.vgpu.core.passthrough.plan.PciDiagnosis;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.kube.convert.Reports;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.ConditionTimer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keeps an SRIOVNetworkDevice for each NIC that can have virtual functions, and the number that each asks for. */
public final class NicReconciler {
    /** A NIC has no interface for a moment while its driver loads. */
    private static final Duration KEPT_WHILE_ABSENT = Duration.ofSeconds(30);

    /** The NICs' entries in the report, and why a virtual function lacks its MAC address or trust. */
    public record Result(List<DeviceEntry> entries, Map<PciAddress, Finding> unsetVfs) {}

    private final HolderFinder holders;
    private final HostChanges changes;
    private final VfSettingsReconciler settings;
    private final ConditionTimer absences = new ConditionTimer();

    public NicReconciler(HolderFinder holders, HostChanges changes) {
        this.holders = holders;
        this.changes = changes;
        settings = new VfSettingsReconciler(changes);
    }

    /** That of the NIC at this address, whether or not it has an object yet. */
    public static Optional<String> objectNameOf(PassthroughPass pass, PciAddress address) {
        return pass.objects()
                .nics()
                .sortedByName()
                .filter(object -> addressOf(object).equals(Optional.of(address)))
                .map(Metadata::nameOf)
                .findFirst()
                .or(() -> pass.look()
                        .inventory()
                        .at(address)
                        .flatMap(function -> function.interfaces().stream().findFirst())
                        .map(name -> PassthroughNames.nicObject(pass.node(), name)));
    }

    public static Optional<PciAddress> addressOf(SRIOVNetworkDevice object) {
        return PciAddress.parse(object.getSpec().address());
    }

    /** A suspension names this, so that an edit of the spec ends it. */
    public static Optional<String> generationOf(SRIOVNetworkDevice object) {
        return Optional.of(String.valueOf(object.getMetadata().getGeneration()));
    }

    /** Takes the names of the PCIDevices that have a claim. */
    public Result reconcile(PassthroughPass pass, Set<String> claimed) {
        Result result = new Result(new ArrayList<>(), new HashMap<>());
        pass.objects().nics().sortedByName().forEach(object -> reconcile(pass, object, claimed, result));
        absences.endPass();
        settings.endPass(result.unsetVfs().keySet());
        for (PciFunction function : pass.look().inventory().pci()) {
            if (isOffered(pass, function)) {
                objectNameOf(pass, function.address())
                        .filter(name -> pass.objects().nics().get(name).isEmpty())
                        .ifPresent(name -> create(pass, name, function));
            }
        }
        return result;
    }

    private void reconcile(PassthroughPass pass, SRIOVNetworkDevice object, Set<String> claimed, Result result) {
        Optional<Finding> absence = absenceOf(pass, object);
        Optional<PciFunction> function =
                addressOf(object).flatMap(pass.look().inventory()::at).filter(any -> absence.isEmpty());
        boolean asksForNothing = object.getSpec().numVFs() == 0
                && function.stream().allMatch(nic -> nic.vfs().isEmpty())
                && Metadata.annotation(object, Keys.VF_SETTINGS_ANNOTATION)
                        .filter(text -> !text.equals("{}"))
                        .isEmpty();
        if (asksForNothing && function.filter(nic -> isOffered(pass, nic)).isEmpty()) {
            if (absences.hasLasted(pass.timing(), Metadata.nameOf(object), KEPT_WHILE_ABSENT)) {
                pass.delete(object);
            }
        } else if (function.isEmpty()) {
            publish(pass, object, List.of(), absence.orElseThrow(), Optional.empty())
                    .ifPresent(result.entries()::add);
        } else {
            Optional<String> most = Optional.of(String.valueOf(function.get().totalVfs()));
            SRIOVNetworkDevice nic =
                    pass.annotate(object, Keys.TOTAL_VFS_ANNOTATION, most).orElse(object);
            NicVfUsage usage = new NicVfUsage(pass, holders, function.get(), claimed);
            Finding finding = keepCount(pass, nic, function.get(), usage);
            if (!function.get().vfs().isEmpty()) {
                Optional<Finding> unset = settings.reconcile(pass, nic, usage, result.unsetVfs());
                finding = finding.is(Reason.READY) ? unset.orElse(finding) : finding;
            }
            publish(pass, nic, function.get().vfs(), finding, usage.holder()).ifPresent(result.entries()::add);
        }
    }

    private static Optional<Finding> absenceOf(PassthroughPass pass, SRIOVNetworkDevice object) {
        Optional<PciAddress> address = addressOf(object);
        if (address.isEmpty() || !objectNameOf(pass, address.get()).equals(Optional.of(Metadata.nameOf(object)))) {
            return Optional.of(Reason.INVALID_SPEC.because("spec.address is no PCI address, or that of another"
                    + " SRIOVNetworkDevice. Delete this object, and edit the one that the agent makes for the NIC."));
        }
        return new PciDiagnosis(pass.look().inventory())
                .absence(
                        address.get(),
                        Metadata.annotation(object, Keys.IDENTITY_ANNOTATION),
                        "delete this object, and set the numVFs of the one that the agent makes")
                .or(() -> pass.look()
                        .inventory()
                        .at(address.get())
                        .filter(function -> !function.isSriovNic())
                        .map(other -> Reason.DEVICE_CHANGED.because(
                                address.get() + " is no NIC that can have virtual functions. Delete this object.")));
    }

    private Finding keepCount(PassthroughPass pass, SRIOVNetworkDevice object, PciFunction function, NicVfUsage usage) {
        long wanted = object.getSpec().numVFs();
        NicPlanner.Nic nic = new NicPlanner.Nic(
                function,
                wanted,
                Metadata.annotation(object, Keys.IDENTITY_ANNOTATION).isPresent(),
                Metadata.annotation(object, Keys.SUSPENDED_GENERATION_ANNOTATION)
                        .equals(generationOf(object)),
                pass.look().ownUseOf(function.address()),
                usage.isAnyTaken(),
                function.isPassedThrough() || usage.isTaken(function.address()));
        NicPlanner.NicPlan plan = NicPlanner.plan(nic, usage::whyVfsMustStay);
        return plan.step()
                .flatMap(step -> switch (step) {
                    case ADOPT -> note(pass, object, function, function.vfs().size());
                    case NOTE -> note(pass, object, function, wanted);
                    case REMOVE_VFS -> setCount(pass, object, function, 0);
                    case MAKE_VFS -> setCount(pass, object, function, wanted);
                })
                .orElse(plan.finding());
    }

    private static Optional<Finding> note(
            PassthroughPass pass, SRIOVNetworkDevice object, PciFunction function, long count) {
        ObjectNode patch = Patches.against(object);
        Patches.annotations(patch).put(Keys.IDENTITY_ANNOTATION, count > 0 ? function.identity() : null);
        patch.putObject("spec").put("numVFs", count);
        pass.patch(object, Optional.of(patch));
        return Optional.empty();
    }

    private Optional<Finding> setCount(
            PassthroughPass pass, SRIOVNetworkDevice object, PciFunction function, long count) {
        String what = "give NIC " + function.address() + " " + count + " virtual functions";
        return changes.make(pass.timing(), what, Reason.VFS_FAILED, () -> {
            if (pass.confirm(object)) {
                pass.host().nics().setCount(function.address(), count);
            }
        });
    }

    /** One that has no virtual functions and wants none is not worth an entry in the report. */
    private static Optional<DeviceEntry> publish(
            PassthroughPass pass,
            SRIOVNetworkDevice object,
            List<PciAddress> vfs,
            Finding finding,
            Optional<Holder> holder) {
        List<Condition> conditions = pass.publisher()
                .publish(
                        pass.timing(),
                        object,
                        finding,
                        ready -> new SRIOVNetworkDevice.Status(
                                vfs.stream().map(PciAddress::toString).toList(),
                                vfs.stream().map(pass::nameOf).toList(),
                                vfs.isEmpty() ? SRIOVNetworkDevice.DISABLED : SRIOVNetworkDevice.ENABLED,
                                ready));
        DeviceEntry entry = new DeviceEntry(
                DeviceEntry.NIC,
                Metadata.nameOf(object),
                null,
                null,
                false,
                holder.isPresent(),
                holder.map(Reports::entryOf).orElse(null),
                false,
                conditions);
        return finding.is(Reason.DISABLED) ? Optional.empty() : Optional.of(entry);
    }

    private static boolean isOffered(PassthroughPass pass, PciFunction function) {
        return function.isSriovNic()
                && !function.interfaces().isEmpty()
                && pass.look().ownUseOf(function.address()).isEmpty();
    }

    /** With the virtual functions that it has, noted as ours, so that a spec of 0 is a wish from the start. */
    private static void create(PassthroughPass pass, String name, PciFunction function) {
        SRIOVNetworkDevice object = new SRIOVNetworkDevice();
        object.setMetadata(pass.metadataOf(name)
                .addToAnnotations(
                        Keys.INTERFACE_ANNOTATION, function.interfaces().get(0))
                .build());
        if (!function.vfs().isEmpty()) {
            object.getMetadata().getAnnotations().put(Keys.IDENTITY_ANNOTATION, function.identity());
        }
        object.setSpec(new SRIOVNetworkDevice.Spec(
                function.address().toString(), pass.node(), function.vfs().size()));
        pass.write("create", object, api -> api.create(object));
    }
}
