package io.harvesterhci.vgpu.kube.runtime;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionVersion;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import java.util.List;

/** The API server prunes what a schema lacks, and a later release of pcidevices may have stored more than we know. */
final class StoredFields {
    private StoredFields() {}

    /** Adds to our definition the versions and fields that only the stored one has. */
    static void keep(CustomResourceDefinition stored, CustomResourceDefinition ours) {
        List<CustomResourceDefinitionVersion> versions = ours.getSpec().getVersions();
        CustomResourceDefinitionVersion known = versions.get(0);
        for (CustomResourceDefinitionVersion version : stored.getSpec().getVersions()) {
            if (version.getName().equals(known.getName())) {
                keep(version.getSchema().getOpenAPIV3Schema(), known.getSchema().getOpenAPIV3Schema());
            } else {
                versions.add(version);
                known.setStorage(known.getStorage() && !version.getStorage());
            }
        }
    }

    private static void keep(JSONSchemaProps stored, JSONSchemaProps ours) {
        if (Boolean.TRUE.equals(stored.getXKubernetesPreserveUnknownFields())) {
            ours.setXKubernetesPreserveUnknownFields(true);
        }
        if (stored.getItems() != null && ours.getItems() != null) {
            keep(stored.getItems().getSchema(), ours.getItems().getSchema());
        }
        stored.getProperties().forEach((name, field) -> {
            JSONSchemaProps known = ours.getProperties().putIfAbsent(name, field);
            if (known != null) {
                keep(field, known);
            }
        });
    }
}
