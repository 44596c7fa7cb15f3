package io.harvesterhci.vgpu.agent.passthrough;

import static java.util.Comparator.comparing;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.harvesterhci.vgpu.agent.context.AgentContext;
import io.harvesterhci.vgpu.agent.context.NodeCache;
import io.harvesterhci.vgpu.agent.context.PassthroughCache;
import io.harvesterhci.vgpu.agent.device.DeviceServices;
import io.harvesterhci.vgpu.agent.gpu.snapshot.AgentCounters;
import io.harvesterhci.vgpu.agent.passthrough.claims.Claim;
import io.harvesterhci.vgpu.agent.passthrough.claims.ClaimsReconciler;
import io.harvesterhci.vgpu.agent.passthrough.claims.PciClaims;
import io.harvesterhci.vgpu.agent.passthrough.claims.UsbClaim;
import io.harvesterhci.vgpu.agent.passthrough.nics.NicReconciler;
import io.harvesterhci.vgpu.agent.passthrough.objects.PciDeviceObjects;
import io.harvesterhci.vgpu.agent.passthrough.objects.UsbDeviceObjects;
import io.harvesterhci.vgpu.agent.passthrough.pass.HostChanges;
import io.harvesterhci.vgpu.agent.passthrough.pass.HostLook;
import io.harvesterhci.vgpu.agent.passthrough.pass.OtherPlugins;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.host.ids.DeviceNames;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import io.harvesterhci.vgpu.kube.reconcile.StatusPublisher;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The pass over all of a node's PCI functions, USB devices and NICs. One pass serves them all, because they share IOMMU
 * groups, controllers and physical functions; no write to the host can hold it up for long. Any thread may ask what
 * it has found.
 */
public final class PassthroughReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(PassthroughReconciler.class);

    private final AgentContext context;
    private final NodeCache cache;
    private final StatusPublisher publisher;
    private final HostChanges changes;
    private final UnclaimedDevices unclaimed;
    private final UsbDeviceObjects usbObjects;
    private final PciDeviceObjects pciObjects;
    private final NicReconciler nics;
    private final PciClaims pciClaims;
    private final ClaimsReconciler claims;

    private volatile Optional<List<DeviceEntry>> entries = Optional.empty();
    private volatile boolean hasSuspendedInherited;
    private volatile boolean hasLetGo;
    private volatile boolean halted;

    public PassthroughReconciler(AgentContext context, DeviceServices services, AgentCounters counters) {
        this.context = context;
        cache = context.cache();
        publisher = context.newStatusPublisher();
        changes = new HostChanges(() -> halted || !cache.role().isOwner(), counters);
        DeviceNames names = new DeviceNames();
        usbObjects = new UsbDeviceObjects(names);
        pciObjects = new PciDeviceObjects(names);
        unclaimed = new UnclaimedDevices(services.holders());
        nics = new NicReconciler(services.holders(), changes);
        pciClaims = new PciClaims(pciObjects, services, changes);
        claims = new ClaimsReconciler(services, context.triggers());
    }

    public void reconcile(ReconcilePass timing) {
        if (!cache.role().isOwner()) {
            letGo();
            return;
        }
        hasLetGo = false;
        try {
            OtherPlugins otherPlugins = new OtherPlugins(context.machine().podResources());
            reconcile(new PassthroughPass(timing, context, HostLook.at(context), publisher, otherPlugins));
        } catch (IOException e) {
            // The node's own pass fails on the same directory, and reports it.
            LOG.debug("Cannot list the node's devices", e);
            timing.retrySoon();
        }
    }

    /** Keeps GPUs from being shared that were passed through when the agent last ran, until the first pass knows. */
    public void reserveGroups() {
        if (!hasLooked()) {
            pciClaims.reserveGroups(cache);
        }
    }

    /** For the report. Until the first pass, its last ones stand. */
    public List<DeviceEntry> entries() {
        return isOn()
                ? entries.or(() -> cache.report().map(VGPUNode::reportedDevices))
                        .orElse(List.of())
                : List.of();
    }

    public boolean hasLooked() {
        return !isOn() || entries.isPresent();
    }

    /** Whether the report may name the feature. */
    public boolean isReportable() {
        return isOn() && (hasSuspendedInherited || !InheritedRequests.mayExist(cache));
    }

    /** Whether pcidevices may be let in, as far as passthrough goes. */
    public boolean hasLetGo() {
        return !isOn() || hasLetGo || !cache.isReportedAsOwner();
    }

    public void halt() {
        halted = true;
    }

    private void reconcile(PassthroughPass pass) {
        Map<String, PCIDeviceClaim> claimed = PciClaims.on(cache);
        if (!isReportable()) {
            hasSuspendedInherited = InheritedRequests.suspend(pass, claimed);
            pass.timing().comeBackIn(hasSuspendedInherited ? Duration.ZERO : Duration.ofSeconds(2));
            return;
        }

        usbObjects.reconcile(pass);
        pciObjects.reconcile(pass, claimed.keySet());
        NicReconciler.Result ofNics = nics.reconcile(pass, claimed.keySet());
        List<DeviceEntry> found = new ArrayList<>(ofNics.entries());
        List<Claim> all = new ArrayList<>(pciClaims.read(pass, claimed, ofNics.unsetVfs(), found));
        all.addAll(UsbClaim.read(pass, usbObjects, found));
        found.addAll(claims.reconcile(pass.timing(), all));
        found.addAll(unclaimed.entries(pass, found));
        found.sort(comparing(DeviceEntry::kind).thenComparing(DeviceEntry::name));
        changes.endPass();
        PassthroughCache objects = pass.objects();
        publisher.retain(Stream.of(
                        claimed.values(),
                        objects.usbClaims().list(),
                        objects.usbDevices().list(),
                        objects.nics().list())
                .<HasMetadata>flatMap(Collection::stream)
                .toList());
        report(List.copyOf(found));
    }

    private void letGo() {
        if (!hasLetGo()) {
            cache.passthrough().pciDevices().list().stream()
                    .filter(PCIDevice::isTaken)
                    .flatMap(device -> Names.addressOf(cache.nodeName(), Metadata.nameOf(device)).stream())
                    .forEach(this::clearOverride);
        }
        pciClaims.releaseGroups();
        hasLetGo = true;
        report(List.of());
    }

    private void clearOverride(PciAddress address) {
        try {
            context.machine().passthrough().binder().clearOverride(address);
        } catch (IOException e) {
            LOG.warn("pcidevices may be unable to give {} back to its driver: {}", address, e.getMessage());
        }
    }

    private void report(List<DeviceEntry> found) {
        if (!entries.equals(Optional.of(found))) {
            entries = Optional.of(found);
            context.triggers().node();
        }
    }

    private boolean isOn() {
        return context.settings().features().passthrough();
    }
}
