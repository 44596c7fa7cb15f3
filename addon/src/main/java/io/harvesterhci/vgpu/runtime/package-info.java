/** Connects the agent's and the manager's logic to the operator SDK, the API server and the wall clock. */
@NullMarked
package io.harvesterhci.vgpu.runtime;

import org.jspecify.annotations.NullMarked;
