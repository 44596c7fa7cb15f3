package io.harvesterhci.vgpu.agent;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.agent.context.AgentContext;
import io.harvesterhci.vgpu.agent.context.AgentSettings;
import io.harvesterhci.vgpu.agent.context.Machine;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.context.PassTriggers;
import io.harvesterhci.vgpu.agent.device.DeviceServices;
import io.harvesterhci.vgpu.agent.gpu.reconcile.GpuReconcilers;
import io.harvesterhci.vgpu.agent.gpu.reconcile.GpuServices;
import io.harvesterhci.vgpu.agent.gpu.resources.GpuObjectStore;
import io.harvesterhci.vgpu.agent.gpu.snapshot.AgentCounters;
import io.harvesterhci.vgpu.agent.node.NicTopology;
import io.harvesterhci.vgpu.agent.node.NodeReconciler;
import io.harvesterhci.vgpu.agent.node.NodeReportWriter;
import io.harvesterhci.vgpu.agent.passthrough.PassthroughReconciler;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.host.net.RdmaHost;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The agent's logic. Each method makes one pass and returns how long the next may wait. Passes of different GPUs, of
 * passthrough and of the node may run at the same time; two of the same must not.
 */
public final class Agent {
    private final AgentContext context;
    private final GpuServices shared;
    private final GpuReconcilers gpus;
    private final PassthroughReconciler passthrough;
    private final NodeReconciler nodeReconciler;
    private boolean wasOwner = true;

    public Agent(AgentSettings settings, NodeCache cache, Machine machine, PassTriggers triggers, InstantSource clock) {
        context = new AgentContext(settings, cache, machine, triggers, clock);
        NicTopology topology = new NicTopology(
                new RdmaHost(machine.files()), settings.features().topology());
        shared = GpuServices.of(context, topology::isNearNic);
        gpus = new GpuReconcilers(context, shared);
        passthrough = new PassthroughReconciler(context, shared.devices(), shared.counters());
        NodeReportWriter report = new NodeReportWriter(context, shared, topology, passthrough);
        nodeReconciler = new NodeReconciler(cache, shared.host(), shared.objects(), report, gpus);
    }

    /** Finds the node's GPUs, gives each its object, and reports them in the VGPUNode. */
    public Duration reconcileNode(Node node) {
        ReconcilePass pass = context.newPass();
        // The Node's labels and taints can change the role, and no GPU's pass watches those.
        boolean isOwner = context.cache().role().isOwner();
        if (isOwner != wasOwner) {
            wasOwner = isOwner;
            deviceServices().registry().refresh();
            triggerEveryGpu();
            context.triggers().passthrough();
        }
        if (shared.xids().dropIfRebooted(node)) {
            triggerEveryGpu();
        }
        nodeReconciler.reconcile(pass, node);
        deviceServices().holders().prune();
        return pass.untilNext();
    }

    /** Brings one GPU and all of its slots to what their objects ask for. */
    public Duration reconcileGpu(String objectName) throws InterruptedException {
        ReconcilePass pass = context.newPass();
        Optional<PciAddress> address = Names.addressOf(context.settings().nodeName(), objectName);
        if (address.isPresent()) {
            passthrough.reserveGroups();
            gpus.reconcile(pass, address.get());
        }
        return pass.untilNext();
    }

    /** Lists the node's PCI functions, USB devices and NICs, and brings them to what their claims and specs ask for. */
    public Duration reconcilePassthrough() {
        ReconcilePass pass = context.newPass();
        passthrough.reconcile(pass);
        return pass.untilNext();
    }

    /** The claimed and the protected devices as they were last seen. Any thread may ask. */
    public List<DeviceEntry> devices() {
        return passthrough.entries();
    }

    /** Marks the vGPUs of a GPU with a new fatal XID unhealthy, ahead of that GPU's pass. Any thread may call it. */
    public void noticeXids() {
        deviceServices().registry().refresh();
    }

    /** The GPUs as they were last seen. Any thread may ask. */
    public Map<PciAddress, VGPUNode.GpuEntry> gpus() {
        return Map.copyOf(gpus.entries());
    }

    /** What a further kind of device is wired to. */
    public DeviceServices deviceServices() {
        return shared.devices();
    }

    public AgentCounters counters() {
        return shared.counters();
    }

    /** Starts no further change to the hardware. */
    public void halt() {
        gpus.halt();
        passthrough.halt();
    }

    /** Empty once the kubelet has been told of every device here. A broken GPU is reported, and is no reason. */
    public List<String> whyNotReady() {
        List<String> reasons = new ArrayList<>();
        nodeReconciler.problem().ifPresent(reasons::add);
        if (!passthrough.hasLooked()) {
            reasons.add("the devices for passthrough have not been looked at yet");
        }
        for (PciAddress address : shared.objects().gpus()) {
            if (!gpus.entries().containsKey(address)) {
                reasons.add("GPU " + address + " has not been looked at yet");
            }
        }
        for (VGPUNode.GpuEntry gpu : gpus.entries().values()) {
            VGPUNode.SharingEntry sharing = gpu.sharing();
            if (sharing != null
                    && sharing.reason().equals(Reason.LOOKUP_FAILED.code())
                    && gpu.vgpus().anyMatch(VGPUNode.VgpuEntry::reclaimed)) {
                reasons.add("GPU " + gpu.address() + ": " + sharing.message());
            }
        }
        Map<String, String> failures = deviceServices().registry().failures();
        failures.forEach((resource, cause) -> reasons.add(resource + " is not registered with the kubelet: " + cause));
        return reasons;
    }

    private void triggerEveryGpu() {
        GpuObjectStore objects = shared.objects();
        objects.gpus().forEach(address -> context.triggers().gpu(objects.nameOf(address)));
    }
}
