package io.harvesterhci.vgpu.manager.admission;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.kube.webhook.ObjectChange;
import io.harvesterhci.vgpu.kube.webhook.Verdict;
import io.harvesterhci.vgpu.kube.webhook.WebhookRequest;
import io.harvesterhci.vgpu.manager.admission.passthrough.NicRules;
import io.harvesterhci.vgpu.manager.admission.passthrough.PciRules;
import io.harvesterhci.vgpu.manager.admission.passthrough.UsbRules;
import io.harvesterhci.vgpu.manager.admission.vm.LauncherMutator;
import io.harvesterhci.vgpu.manager.admission.vm.VmAdmission;
import io.harvesterhci.vgpu.manager.admission.vm.VmMutator;
import io.harvesterhci.vgpu.manager.permits.PermitSource;
import java.util.List;
import java.util.function.Function;

/** Hands each write to the rules for its kind. They read the manager's watches and write nothing, on any thread. */
public record Admission(ClusterCache cluster, List<PermitSource> permitSources) {
    public Verdict validate(WebhookRequest request) {
        if (PciDevicesRules.isDeletionByPciDevices(request)) {
            return PciDevicesRules.judgeDeletion(cluster, request);
        }
        return switch (request.kind()) {
            case "VGPUDevice" -> SlotRules.judge(cluster, request.as(VGPUDevice.class));
            case "SRIOVGPUDevice" -> GpuRules.judgeGpu(cluster, request.as(SRIOVGPUDevice.class));
            case "MigConfiguration" -> GpuRules.judgeLayout(cluster, request.as(MigConfiguration.class));
            case "PCIDeviceClaim" -> judgeClaim(request.as(PCIDeviceClaim.class));
            case "PCIDevice" -> PciRules.judgeDevice(cluster, request.as(PCIDevice.class));
            case "USBDeviceClaim" -> UsbRules.judgeClaim(cluster, request.as(USBDeviceClaim.class));
            case "USBDevice" -> UsbRules.judgeDevice(cluster, request.as(USBDevice.class));
            case "SRIOVNetworkDevice" -> NicRules.judge(cluster, request.as(SRIOVNetworkDevice.class));
            case "VirtualMachine", "VirtualMachineInstance" -> judgeVm(request, VmAdmission::judge);
            case "VGPUPool" -> PoolRules.judge(cluster, request.as(VGPUPool.class));
            case "CustomResourceDefinition" ->
                CrdRules.judgeDeletion(cluster, request.as(CustomResourceDefinition.class));
            case "Addon" -> AddonRules.judge(cluster, request);
            default -> Verdict.ADMIT;
        };
    }

    /**
     * Where pcidevices is installed this also refuses. Validators run side by side and the user sees one refusal, which
     * would be that of pcidevices, with no way out in it. Mutators run before them all.
     */
    public Verdict mutate(WebhookRequest request) {
        Verdict early = cluster.coexistence().isPciDevicesInstalled() ? judgeEarly(request) : Verdict.ADMIT;
        // Warnings are left to the validating webhook, which would repeat them.
        return early.admits() ? amend(request) : early;
    }

    /** For a new launcher pod, whatever else is to be done to it. */
    public Verdict gateLauncher(WebhookRequest request) {
        return LauncherMutator.addSchedulingGate(cluster, request);
    }

    /** For what comes back after a deletion. It refuses nothing, so it may see the writes of agents and kubelets. */
    public Verdict restore(WebhookRequest request) {
        return request.kind().equals("Node") ? RestoreRules.relabel(cluster, request) : RestoreRules.disown(request);
    }

    private Verdict amend(WebhookRequest request) {
        return switch (request.kind()) {
            case "VirtualMachine", "VirtualMachineInstance" -> new VmMutator(cluster, request).amend();
            case "Pod" -> LauncherMutator.allowLockingMemory(cluster, request);
            case "DaemonSet" -> PciDevicesRules.keepOffTakenNodes(cluster.coexistence(), request);
            case "KubeVirt" -> PermitRules.amend(permitSources, request);
            default -> Verdict.ADMIT;
        };
    }

    /** A later mutator, Harvester's from 1.8, may still move a VM's devices between its lists. */
    private Verdict judgeEarly(WebhookRequest request) {
        return switch (request.kind()) {
            case "VirtualMachine", "VirtualMachineInstance" -> judgeVm(request, VmAdmission::refuseMisspelling);
            default -> validate(request);
        };
    }

    private Verdict judgeClaim(ObjectChange<PCIDeviceClaim> change) {
        return GpuRules.judgeClaim(cluster, change).and(() -> PciRules.judgeClaim(cluster, change));
    }

    private Verdict judgeVm(WebhookRequest request, Function<VmAdmission, Verdict> rules) {
        return VmAdmission.isMadeFromAVm(request) ? Verdict.ADMIT : rules.apply(new VmAdmission(cluster, request));
    }
}
