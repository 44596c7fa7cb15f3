package io.harvesterhci.vgpu.lab.harvester.stock;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.stock.common.Form;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Puts in place what stock makes at run time, and so leaves behind when it is uninstalled. */
final class Installer {
    private static final long LIMIT_SECONDS = 60;

    private final Form form;
    private final KubernetesClient client;

    Installer(Form form, KubernetesClient client) {
        this.form = form;
        this.client = client;
    }

    /** Replaces whole objects, so that whatever someone else has added to a schema is lost. */
    void install(Path manifests) throws IOException {
        try (InputStream in = Files.newInputStream(manifests)) {
            for (HasMetadata object : client.load(in).items()) {
                if (object instanceof CustomResourceDefinition) {
                    Schemas.of(form, Json.of(object))
                            .ifPresent(own -> define(Json.to(own, CustomResourceDefinition.class)));
                } else {
                    replace(object);
                }
            }
        }
    }

    private void define(CustomResourceDefinition definition) {
        replace(definition);
        client.resource(definition).waitUntilCondition(Installer::isEstablished, LIMIT_SECONDS, TimeUnit.SECONDS);
    }

    private void replace(HasMetadata object) {
        client.resource(object).unlock().createOr(existing -> existing.update());
    }

    private static boolean isEstablished(CustomResourceDefinition definition) {
        return Json.of(definition)
                .at("/status/conditions")
                .valueStream()
                .anyMatch(condition -> Json.text(condition, "/type").equals("Established")
                        && Json.text(condition, "/status").equals("True"));
    }
}
