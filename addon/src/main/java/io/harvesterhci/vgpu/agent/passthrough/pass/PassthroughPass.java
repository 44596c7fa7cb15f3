package io.harvesterhci.vgpu.agent.passthrough.pass;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.harvesterhci.vgpu.agent.context.AgentContext;
import io.harvesterhci.vgpu.agent.context.PassthroughCache;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.gpu.naming.Names;
import io.harvesterhci.vgpu.host.passthrough.PassthroughHost;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.ApiWriter;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import io.harvesterhci.vgpu.kube.reconcile.StatusPublisher;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** One pass over the node's devices: what it has seen, and the means by which its steps write objects. */
public record PassthroughPass(
        ReconcilePass timing,
        AgentContext context,
        HostLook look,
        StatusPublisher publisher,
        OtherPlugins otherPlugins) {
    public String node() {
        return context.cache().nodeName();
    }

    public PassthroughCache objects() {
        return context.cache().passthrough();
    }

    public PassthroughHost host() {
        return context.machine().passthrough();
    }

    public String nameOf(PciAddress function) {
        return Names.object(node(), function);
    }

    /** The metadata of a new object of this node. */
    public ObjectMetaBuilder metadataOf(String name) {
        return new ObjectMetaBuilder().withName(name).addToLabels(Keys.NODE_LABEL, Names.labelValue(node()));
    }

    public <T> Optional<T> write(String verb, HasMetadata object, Function<ApiWriter, T> call) {
        String what = verb + " " + object.getKind() + " " + Metadata.nameOf(object);
        return timing.attempt(what, () -> call.apply(context.cache().writer()));
    }

    /** For an object whose name can be no other node's. One that exists unseen has lost its label, and gets it back. */
    public <T extends HasMetadata> Optional<T> createOrRelabel(T object) {
        return write("create", object, api -> {
            try {
                return api.create(object);
            } catch (KubernetesClientException e) {
                if (ReconcilePass.isConflict(e)) {
                    ObjectNode patch = Patches.empty();
                    Patches.labels(patch).put(Keys.NODE_LABEL, Names.labelValue(node()));
                    api.patch(object, patch);
                }
                throw e;
            }
        });
    }

    /** The object as it is afterwards, which is the same if there is no patch. Empty if the write has failed. */
    public <T extends HasMetadata> Optional<T> patch(T object, Optional<ObjectNode> patch) {
        return patch.isEmpty() ? Optional.of(object) : write("edit", object, api -> api.patch(object, patch.get()));
    }

    public <T extends HasMetadata> Optional<T> annotate(T object, String key, Optional<String> value) {
        return patch(object, Patches.toAnnotate(object, Map.of(key, value)));
    }

    public void delete(HasMetadata object) {
        timing.delete(context.cache().writer(), object);
    }

    /** Before a change of hardware, which a stale view of the object must not make. */
    public boolean confirm(HasMetadata object) {
        return timing.confirm(context.cache().writer(), object);
    }
}
