package io.harvesterhci.vgpu.api.schema;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Adds keywords to a CRD's schema, in YAML. It is for those that the CRD generator has no annotation for. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.RECORD_COMPONENT})
public @interface SchemaKeywords {
    /** For a list in which no two items have the same {@code type}. */
    String KEYED_BY_TYPE = "{x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [type]}";

    /** For a map of longs. */
    String INT64_VALUES = "additionalProperties: {type: integer, format: int64}";

    String value();
}
