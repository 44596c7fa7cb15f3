package io.harvesterhci.vgpu.cluster.doctor.snapshot;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ChainLink;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.finding.GracePeriod;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Harvester's object for a chart that it installs, as far as it tells whether Helm has applied it. */
@Group("harvesterhci.io")
@Version("v1beta1")
@Plural("addons")
public final class Addon extends CustomResource<Addon.Spec, Addon.Status> implements Namespaced {
    private static final long serialVersionUID = 1L;

    /** Harvester reports a failure only once its job has been tried six times. */
    private static final Duration HELM_TIME = Duration.ofMinutes(2);

    /** Without its values, which are not ours to keep. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Spec(@Nullable String chart, boolean enabled) {}

    /** Only the conditions tell of a failure. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Status(@Nullable String status, @Nullable List<Condition> conditions) {}

    /** {@code InProgress}, {@code Completed} or {@code OperationFailed}. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    public record Condition(
            @Nullable String type,
            @Nullable String status,
            @Nullable String message,
            @Nullable String lastUpdateTime) {}

    /** Harvester refuses every edit meanwhile. */
    @JsonIgnore
    public boolean isInProgress() {
        return condition("InProgress").isPresent();
    }

    /** Whether Harvester has installed its chart, or is to, and has not finished removing it. */
    public boolean hasRelease() {
        String state = getStatus() == null ? "" : requireNonNullElse(getStatus().status(), "");
        return getSpec().enabled() || !(state.isEmpty() || state.equals("AddonDisabled"));
    }

    /** Whether Helm is still applying its settings, or has refused them. */
    Optional<ClusterFinding> helmFinding(Audience reader, Instant now) {
        String subject = "Addon " + ObjectName.of(this);
        String namespace = getMetadata().getNamespace();
        String log = "kubectl -n " + namespace + " logs job/helm-install-" + Metadata.nameOf(this);
        Optional<Addon.Condition> failure = condition("OperationFailed");
        if (failure.isPresent()) {
            String edit = "kubectl -n " + namespace + " edit addons.harvesterhci.io " + Metadata.nameOf(this);
            return Optional.of(ChainLink.ADDON.fault(
                    subject,
                    "AddonFailed",
                    "Helm has refused its settings, so they are not in force: "
                            + requireNonNullElse(failure.get().message(), "no cause is given"),
                    "Correct the settings "
                            + reader.choose("(" + edit + ")", "under Settings")
                            + ". Harvester ignores the edits of a failed Addon, so then switch it off and on again."
                            + " While VMs hold vGPUs, which they keep, that takes its annotation "
                            + Keys.FORCE_DISABLE_ANNOTATION + "=true, which you then remove. Helm's own words are in "
                            + log));
        }
        return condition("InProgress").map(running -> {
            boolean isRecent = GracePeriod.isWithin(running.lastUpdateTime(), HELM_TIME, now);
            var severity = isRecent ? ClusterFinding.Severity.NOTE : ClusterFinding.Severity.WAITING;
            String message = "Helm has not finished applying its settings.";
            String nextStep = "Wait a moment. If this lasts, see " + log;
            return ChainLink.ADDON.finding(severity, subject, "AddonUpdating", message, nextStep);
        });
    }
    /** Empty unless it is true. */
    private Optional<Condition> condition(String type) {
        return Stream.ofNullable(getStatus())
                .flatMap(status -> Stream.ofNullable(status.conditions()))
                .flatMap(List::stream)
                .filter(condition -> type.equals(condition.type()) && "True".equals(condition.status()))
                .findFirst();
    }

    @Override
    protected Spec initSpec() {
        return new Spec(null, false);
    }
}
