package io.harvesterhci.vgpu.model.pool;

import org.jspecify.annotations.Nullable;

/**
 * What becomes of a waiting VM.
 *
 * @param node where its vGPUs are, or are being made; null if it cannot be served
 */
public record Outcome(Request request, @Nullable String node, String message) {}
