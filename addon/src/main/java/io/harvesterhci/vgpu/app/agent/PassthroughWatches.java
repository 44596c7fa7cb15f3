package io.harvesterhci.vgpu.app.agent;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.agent.context.PassthroughCache;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.external.LonghornNode;
import io.harvesterhci.vgpu.api.external.VlanConfig;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.runtime.Controllers;
import io.harvesterhci.vgpu.kube.runtime.OptionalWatch;
import io.harvesterhci.vgpu.kube.runtime.PassTrigger;
import io.harvesterhci.vgpu.kube.runtime.Watch;
import java.util.List;

/** What the agent watches only while passthrough is on. */
final class PassthroughWatches {
    final PassTrigger<Node> trigger;

    private final String nodeName;
    private final Watch<PCIDevice> pciDevices;
    private final Watch<USBDevice> usbDevices;
    private final Watch<SRIOVNetworkDevice> nics;

    /** Without those of vGPUs, of which a cluster may have thousands. */
    private final Watch<PCIDeviceClaim> pciClaims =
            Watch.of(PCIDeviceClaim.class).labelled("!" + Keys.PARENT_LABEL);

    private final Watch<USBDeviceClaim> usbClaims = Watch.of(USBDeviceClaim.class);

    PassthroughWatches(String nodeName) {
        this.nodeName = nodeName;
        String ofThisNode = Keys.NODE_LABEL + "=" + Names.labelValue(nodeName);
        trigger = new PassTrigger<>(Watch.of(Node.class).named(nodeName));
        pciDevices = Watch.of(PCIDevice.class).labelled(ofThisNode);
        usbDevices = Watch.of(USBDevice.class).labelled(ofThisNode);
        nics = Watch.of(SRIOVNetworkDevice.class).labelled(ofThisNode);
        pciClaims.triggeringOnlyFor(claim ->
                isNamedAfterNode(claim) || nodeName.equals(claim.getSpec().nodeName()));
        usbClaims.triggeringOnlyFor(this::isNamedAfterNode);
    }

    /** Those that {@link PassthroughController} runs. */
    List<Watch<?>> all() {
        return List.of(pciDevices, pciClaims, usbDevices, usbClaims, nics);
    }

    /** Starts the watches of the kinds that only some clusters have. */
    PassthroughCache openCache(Controllers controllers) throws InterruptedException {
        OptionalWatch<VlanConfig> vlanConfigs =
                new OptionalWatch<>(controllers.client(), VlanConfig.class, trigger::fire);
        OptionalWatch<LonghornNode> longhorn =
                new OptionalWatch<>(controllers.client(), LonghornNode.class, trigger::fire).named(nodeName);
        controllers.retry("watch the VlanConfigs", vlanConfigs::start);
        controllers.retry("watch Longhorn's disks", longhorn::start);
        return new PassthroughCache(pciDevices, pciClaims, usbDevices, usbClaims, nics, vlanConfigs, longhorn);
    }

    private boolean isNamedAfterNode(HasMetadata claim) {
        return Metadata.nameOf(claim).startsWith(nodeName + "-");
    }
}
