package io.harvesterhci.vgpu.runtime;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.kube.Store;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.PoolObjects;
import io.harvesterhci.vgpu.manager.StockObjects;
import io.kubevirt.v1.KubeVirt;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads once, as the user, what the manager watches for its pools. */
public final class FleetReader {
    private final KubernetesClient client;
    private final Consumer<String> warnings;

    private FleetReader(KubernetesClient client, Consumer<String> warnings) {
        this.client = client;
        this.warnings = warnings;
    }

    /** Finds the cluster as kubectl does. What is forbidden and not vital is left out, with a warning. */
    public static Fleet read(@Nullable Path kubeconfig, @Nullable String context, Consumer<String> warnings)
            throws IOException {
        try (KubernetesClient client = new KubernetesClientBuilder()
                .withConfig(configOf(kubeconfig, context))
                .build()) {
            return new FleetReader(client, warnings).fleet();
        } catch (KubernetesClientException e) {
            throw new IOException("cannot use the kubeconfig: " + Pass.describe(e), e);
        }
    }

    private static Config configOf(@Nullable Path kubeconfig, @Nullable String context) throws IOException {
        if (kubeconfig != null && !Files.isRegularFile(kubeconfig)) {
            throw new IOException("there is no kubeconfig " + kubeconfig);
        }
        Config config;
        try {
            config = kubeconfig == null
                    ? Config.autoConfigure(context)
                    : Config.fromKubeconfig(context, kubeconfig.toFile());
        } catch (RuntimeException e) {
            throw new IOException("cannot read the kubeconfig: " + e.getMessage(), e);
        }
        // The client would quietly fall back to the current context, or to the address that a pod uses.
        String chosen = config.getCurrentContext() == null
                ? null
                : config.getCurrentContext().getName();
        if (context != null && !context.equals(chosen)) {
            throw new IOException("the kubeconfig has no context " + context);
        }
        if (chosen == null && config.getAutoOAuthToken() == null) {
            throw new IOException("no cluster is configured; set KUBECONFIG, or use --kubeconfig and --context");
        }
        config.setRequestRetryBackoffLimit(0);
        return config;
    }

    private Fleet fleet() throws IOException {
        return new Fleet(
                required(VGPUNode.class),
                required(SRIOVGPUDevice.class),
                required(VGPUDevice.class),
                Store.of(List.of()),
                Store.of(List.of()),
                required(MigConfiguration.class),
                required(Node.class),
                optional(KubeVirt.class, ""),
                Store.of(List.of()),
                new StockObjects(
                        optional(DaemonSet.class, Stock.SELECTOR),
                        Store.of(List.of()),
                        optional(PCIDeviceClaim.class, "")),
                new PoolObjects(required(VGPUPool.class), Store.of(List.of()), optional(Pod.class, "")));
    }

    private <T extends HasMetadata> Store<T> required(Class<T> kind) throws IOException {
        try {
            return list(kind, "");
        } catch (KubernetesClientException e) {
            throw failure(kind, e);
        }
    }

    private <T extends HasMetadata> Store<T> optional(Class<T> kind, String labels) throws IOException {
        try {
            return list(kind, labels);
        } catch (KubernetesClientException e) {
            if (e.getCode() == HttpURLConnection.HTTP_FORBIDDEN) {
                warnings.accept("you may not list " + HasMetadata.getPlural(kind) + ", so the plan leaves them out");
            } else if (e.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
                throw failure(kind, e);
            }
            return Store.of(List.of());
        }
    }

    private <T extends HasMetadata> Store<T> list(Class<T> kind, String labels) {
        return Store.of(client.resources(kind)
                .inAnyNamespace()
                .list(new ListOptionsBuilder()
                        .withLabelSelector(labels.isEmpty() ? null : labels)
                        .build())
                .getItems());
    }

    private IOException failure(Class<? extends HasMetadata> kind, KubernetesClientException e) {
        return new IOException(
                "cannot list " + HasMetadata.getPlural(kind) + " at " + client.getMasterUrl() + ": "
                        + (e.getCode() == HttpURLConnection.HTTP_NOT_FOUND
                                ? "the cluster has no such kind; switch the add-on on first"
                                : Pass.describe(e)),
                e);
    }
}
