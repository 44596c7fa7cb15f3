package io.harvesterhci.vgpu.agent.device.holders;

import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.core.device.DeviceHolds;
import io.harvesterhci.vgpu.core.device.Hold;
import io.harvesterhci.vgpu.core.device.OpenableDevice;
import io.harvesterhci.vgpu.host.fs.HostSnapshot;
import io.harvesterhci.vgpu.host.kernel.DeviceOpeners;
import io.harvesterhci.vgpu.kube.reconcile.ReconcilePass;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A device is found closed, and then a process opens it. */
class OpenDeviceSourceTest {
    private static final OpenableDevice DEVICE = new OpenableDevice("0000:08:00.4", 7, null);
    private static final Hold OPEN = Hold.Kind.OPEN.of("process 42");

    private final HostSnapshot files = HostSnapshot.blank();
    private final OpenDeviceSource source = new OpenDeviceSource(new DeviceOpeners(files), () -> Instant.EPOCH);

    @BeforeEach
    void openAfterASearch() {
        files.directories().putAll(Map.of("proc", List.of("42"), "proc/42/fd", List.of("3")));
        assertThat(holds(Set.of())).isEmpty();
        files.links().put("proc/42/fd/3", "/dev/vfio/7");
    }

    @Test
    void itIsSearchedForAgainOnlyBeforeItsRemoval() {
        assertThat(holds(Set.of())).isEmpty();
        assertThat(holds(Set.of(DEVICE.id()))).containsExactly(OPEN);
    }

    @Test
    void orOnceItHasBeenGranted() {
        source.beforeGranting(DEVICE);

        assertThat(holds(Set.of())).containsExactly(OPEN);
    }

    @Test
    void nothingIsKeptOfADeviceThatHasGone() {
        source.retain(Set.of());

        assertThat(holds(Set.of())).containsExactly(OPEN);
    }

    private List<Hold> holds(Set<String> toRemove) {
        HolderQuery query = new HolderQuery(List.of(new HolderQuery.Subject(DEVICE, List.of())), toRemove, false);
        return source.holds(new ReconcilePass(() -> Instant.EPOCH, Duration.ZERO), query, DeviceHolds.FREE)
                .on(DEVICE.id());
    }
}
