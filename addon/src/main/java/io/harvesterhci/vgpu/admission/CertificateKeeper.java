package io.harvesterhci.vgpu.admission;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.harvesterhci.vgpu.kube.ApiWriter;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.kube.Pass;
import io.harvesterhci.vgpu.kube.Patches;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Issues and rotates the webhooks' certificate. A new one is trusted beside the old for a while before it is served,
 * so no request fails. Every replica does this, since none is ready without it; resource versions settle their races.
 */
public final class CertificateKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateKeeper.class);
    private static final String CURRENT = "current.pem";
    private static final String PREVIOUS = "previous.pem";
    private static final Duration RESYNC = Duration.ofMinutes(10);

    private final Duration lifetime;
    private final Supplier<List<HasMetadata>> configurations;
    private final ApiWriter writer;
    private final InstantSource clock;
    private volatile Optional<Credential> served = Optional.empty();

    /** Takes the webhook configurations as they are now. */
    public CertificateKeeper(
            Duration lifetime, Supplier<List<HasMetadata>> configurations, ApiWriter writer, InstantSource clock) {
        this.lifetime = lifetime;
        this.configurations = configurations;
        this.writer = writer;
        this.clock = clock;
    }

    /** Empty until there is one that the API server has been told to trust. Any thread may ask. */
    public Optional<Credential> served() {
        return served;
    }

    /** Makes one pass over the Secret, which is named after the Service, and returns how long the next may wait. */
    public Duration reconcile(Secret secret) {
        Pass pass = new Pass(clock, RESYNC);
        Optional<Credential> current = read(pass, secret, CURRENT);
        if (current.filter(found -> !pass.reached(renewalOf(found))).isEmpty()) {
            renew(pass, secret, current);
        } else {
            Optional<Credential> previous = read(pass, secret, PREVIOUS);
            String bundle = encode(current.get().certificatePem()
                    + previous.map(Credential::certificatePem).orElse(""));
            if (configurations.get().stream().allMatch(configuration -> trust(pass, configuration, bundle))) {
                served = previous.filter(
                                old -> !pass.reached(current.get().issuedAt().plus(lifetime.dividedBy(10))))
                        .or(() -> current);
            }
        }
        return pass.untilNext();
    }

    /** After two thirds of its life, or of a shorter one that has been chosen since. */
    private Instant renewalOf(Credential credential) {
        Duration life =
                Collections.min(List.of(lifetime, Duration.between(credential.issuedAt(), credential.expiresAt())));
        return credential.issuedAt().plus(life.multipliedBy(2).dividedBy(3));
    }

    private void renew(Pass pass, Secret secret, Optional<Credential> old) {
        ObjectName name = ObjectName.of(secret);
        Credential next = Credential.issue(name.name() + "." + name.namespace() + ".svc", pass.now(), lifetime);
        ObjectNode patch = Patches.against(secret);
        patch.putObject("data")
                .put(CURRENT, encode(next.pem()))
                .put(PREVIOUS, old.map(found -> encode(found.pem())).orElse(null));
        pass.attempt("store a certificate in Secret " + name, () -> writer.patch(secret, patch))
                .ifPresent(written -> LOG.info("Issued a webhook certificate that lasts until {}", next.expiresAt()));
    }

    /** A merge patch replaces a list whole, so it carries the webhooks as they were read. */
    private boolean trust(Pass pass, HasMetadata configuration, String bundle) {
        JsonNode stored = Patches.json(configuration).path("webhooks");
        JsonNode webhooks = stored.deepCopy();
        webhooks.forEach(webhook -> webhook.withObject("/clientConfig").put("caBundle", bundle));
        if (webhooks.equals(stored)) {
            return true;
        }
        ObjectNode patch = Patches.against(configuration).set("webhooks", webhooks);
        return pass.attempt(
                        "publish the certificate in " + configuration.getKind(),
                        () -> writer.patch(configuration, patch))
                .isPresent();
    }

    /** One that is damaged or has expired counts as absent. */
    private static Optional<Credential> read(Pass pass, Secret secret, String key) {
        return Optional.ofNullable(secret.getData().get(key))
                .flatMap(data -> Credential.parse(new String(Base64.getDecoder().decode(data), UTF_8)))
                .filter(credential -> !pass.reached(credential.expiresAt()));
    }

    private static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
