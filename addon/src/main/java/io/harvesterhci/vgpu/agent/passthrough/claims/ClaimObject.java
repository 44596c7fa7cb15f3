package io.harvesterhci.vgpu.agent.passthrough.claims;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.CustomResource;
import io.harvesterhci.vgpu.agent.passthrough.pass.PassthroughPass;
import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.api.HasConditions;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.passthrough.plan.ClaimState;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import io.harvesterhci.vgpu.kube.reconcile.StatusPublisher;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The object of a claim, as one pass has left it so far. It may be gone, as after its finalizer was taken by force. */
final class ClaimObject<S extends HasConditions, T extends CustomResource<?, S>> {
    private final PassthroughPass pass;
    private final String finalizer;
    private Optional<T> object;

    ClaimObject(PassthroughPass pass, Optional<T> object, String finalizer) {
        this.pass = pass;
        this.object = object;
        this.finalizer = finalizer;
    }

    Optional<T> object() {
        return object;
    }

    boolean isWanted() {
        return object.filter(claim -> !claim.isMarkedForDeletion()).isPresent();
    }

    boolean hasFinalizer() {
        return object.filter(claim -> claim.hasFinalizer(finalizer)).isPresent();
    }

    Optional<ClaimState.Refusal> suspension() {
        return object.flatMap(claim -> Metadata.annotation(claim, Keys.SUSPENDED_ANNOTATION))
                .map(ClaimState.Refusal::suspended);
    }

    void suspend(HostUse use) {
        String why = "The host was using the device when it was claimed. " + use.description();
        edit(claim -> Patches.toAnnotate(claim, Map.of(Keys.SUSPENDED_ANNOTATION, Optional.of(why))));
    }

    boolean isTiedTo(HasMetadata device) {
        return object.flatMap(claim -> patchToTie(claim, device)).isEmpty();
    }

    /** Gives it the finalizer, and the device as its first owner, by which pcidevices and Terraform find it. */
    boolean tieTo(HasMetadata device) {
        return edit(claim -> patchToTie(claim, device));
    }

    /** Lets a deleted claim go. */
    void removeFinalizer() {
        if (edit(claim -> Patches.toRemoveFinalizer(claim, finalizer))) {
            object = Optional.empty();
        }
    }

    List<Condition> publish(Finding finding, Function<List<Condition>, S> status) {
        return object.map(claim -> pass.publisher().publish(pass.timing(), claim, finding, status))
                .orElseGet(() -> List.of(StatusPublisher.condition(finding, Optional.empty(), Instant.EPOCH)));
    }

    /** For a claim that no device answers for. */
    DeviceEntry reportAsStray(String kind, Finding finding, Function<List<Condition>, S> status) {
        String name = Metadata.nameOf(object.orElseThrow());
        if (!isWanted()) {
            removeFinalizer();
        }
        return new DeviceEntry(kind, name, null, null, false, false, null, false, publish(finding, status));
    }

    private boolean edit(Function<T, Optional<ObjectNode>> patch) {
        Optional<T> written = object.flatMap(claim -> pass.patch(claim, patch.apply(claim)));
        object = written.or(() -> object);
        return written.isPresent();
    }

    private Optional<ObjectNode> patchToTie(T claim, HasMetadata device) {
        List<OwnerReference> owners = claim.getMetadata().getOwnerReferences();
        if (hasFinalizer()
                && !owners.isEmpty()
                && device.getMetadata().getUid().equals(owners.get(0).getUid())) {
            return Optional.empty();
        }
        ObjectNode patch = Patches.against(claim);
        Stream<OwnerReference> others =
                owners.stream().filter(owner -> !device.getKind().equals(owner.getKind()));
        Stream<String> finalizers = Stream.concat(claim.getFinalizers().stream(), Stream.of(finalizer));
        patch.withObject("/metadata")
                .<ObjectNode>set(
                        "ownerReferences",
                        Patches.json(Stream.concat(Stream.of(Metadata.referenceTo(device)), others)
                                .toList()))
                .set("finalizers", Patches.json(finalizers.distinct().toList()));
        return Optional.of(patch);
    }
}
