package io.harvesterhci.vgpu.kube.runtime;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.api.passthrough.PCIDevice;
import io.harvesterhci.vgpu.api.passthrough.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.api.passthrough.ScanNode;
import io.harvesterhci.vgpu.api.passthrough.USBDevice;
import io.harvesterhci.vgpu.api.passthrough.USBDeviceClaim;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Installs the CRDs. Helm does not, because it would delete them, and every object in them, with the release. */
public final class CrdInstaller {
    private static final Logger LOG = LoggerFactory.getLogger(CrdInstaller.class);
    private static final String FIELD_MANAGER = "harvester-vgpu";

    /** The kinds that nobody else has a schema for. */
    public static final List<Class<? extends HasMetadata>> OWN_KINDS =
            List.of(VGPUNode.class, VGPUPool.class, VGPUCapacity.class);

    /** The kinds for GPUs that Harvester's own controller, pcidevices, has schemas for too. */
    public static final List<Class<? extends HasMetadata>> HARVESTER_KINDS =
            List.of(SRIOVGPUDevice.class, VGPUDevice.class, MigConfiguration.class);

    /** Its kinds that an agent needs for passthrough. */
    public static final List<Class<? extends HasMetadata>> PASSTHROUGH_KINDS = List.of(
            PCIDevice.class, PCIDeviceClaim.class, USBDevice.class, USBDeviceClaim.class, SRIOVNetworkDevice.class);

    private final KubernetesClient client;
    private final boolean passthrough;
    private boolean hasReplacedSchemas;

    public CrdInstaller(KubernetesClient client, boolean passthrough) {
        this.client = client;
        this.passthrough = passthrough;
    }

    /** All that it installs. */
    public static List<Class<? extends HasMetadata>> kinds(boolean passthrough) {
        List<Class<? extends HasMetadata>> kinds = new ArrayList<>(OWN_KINDS);
        kinds.addAll(HARVESTER_KINDS);
        if (passthrough) {
            kinds.addAll(PASSTHROUGH_KINDS);
            kinds.add(ScanNode.class);
        }
        return kinds;
    }

    /** Leaves in force the schemas that pcidevices has written. */
    public void install() {
        kinds(passthrough).forEach(kind -> apply(kind, OWN_KINDS.contains(kind)));
    }

    /**
     * With passthrough on, puts our schemas in force whenever the last pod of pcidevices has gone. Each of its pods
     * writes its own at its start. A failure is left to the next call.
     */
    public void followPciDevices(boolean hasPods) {
        if (hasPods) {
            hasReplacedSchemas = false;
        } else if (passthrough && !hasReplacedSchemas) {
            try {
                kinds(true).forEach(kind -> apply(kind, true));
                hasReplacedSchemas = true;
            } catch (KubernetesClientException e) {
                LOG.warn("Cannot replace the schemas of pcidevices-controller: {}", ReconcilePass.describe(e));
            }
        }
    }

    /** A failure is left to the next call. */
    public void restoreDeleted() {
        try {
            for (Class<? extends HasMetadata> kind : kinds(passthrough)) {
                if (isDeleted(kind)) {
                    String name = HasMetadata.getFullResourceName(kind);
                    LOG.warn("Installing the CRD {} again, which someone has deleted with its objects", name);
                    apply(kind, false);
                }
            }
        } catch (KubernetesClientException e) {
            LOG.debug("Cannot look for deleted CRDs: {}", ReconcilePass.describe(e));
        }
    }

    private boolean isDeleted(Class<? extends HasMetadata> kind) {
        try {
            client.resources(kind).list(new ListOptionsBuilder().withLimit(1L).build());
            return false;
        } catch (KubernetesClientException e) {
            if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw e;
            }
            return true;
        }
    }

    /** The build generates these files from the api classes. */
    static CustomResourceDefinition definitionOf(Class<? extends HasMetadata> kind) {
        String file = "/crds/" + HasMetadata.getPlural(kind) + ".yaml";
        try (InputStream yaml = requireNonNull(CrdInstaller.class.getResourceAsStream(file), file)) {
            return new KubernetesSerialization().unmarshal(yaml, CustomResourceDefinition.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** An apply without force creates the CRD, updates one of ours, and conflicts with another's schema. */
    private void apply(Class<? extends HasMetadata> kind, boolean force) {
        CustomResourceDefinition wanted = definitionOf(kind);
        CustomResourceDefinition stored =
                OWN_KINDS.contains(kind) ? null : client.resource(wanted).get();
        if (stored != null) {
            StoredFields.keep(stored, wanted);
        }
        var request = client.resource(wanted).fieldManager(FIELD_MANAGER);
        try {
            (force ? request.forceConflicts() : request).serverSideApply();
        } catch (KubernetesClientException e) {
            if (force || !ReconcilePass.isConflict(e)) {
                throw e;
            }
            LOG.info(
                    "Keeping another controller's schema for {}. If it has no conditions, see VGPUNode.",
                    HasMetadata.getKind(kind));
        }
    }
}
