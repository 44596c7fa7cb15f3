/** What the agent's and the manager's logic both need of Kubernetes. Nothing here starts a thread or reads a clock. */
@NullMarked
package io.harvesterhci.vgpu.kube;

import org.jspecify.annotations.NullMarked;
