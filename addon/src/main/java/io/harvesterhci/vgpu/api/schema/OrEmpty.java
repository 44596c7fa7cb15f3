package io.harvesterhci.vgpu.api.schema;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * An absent list or map is read as an empty one, so that a status equals itself after a round trip. Null items, which
 * Harvester's schemas allow, are left out.
 */
@Retention(RetentionPolicy.RUNTIME)
@JacksonAnnotationsInside
@JsonSetter(nulls = Nulls.AS_EMPTY, contentNulls = Nulls.SKIP)
public @interface OrEmpty {}
