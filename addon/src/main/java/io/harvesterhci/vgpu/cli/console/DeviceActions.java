package io.harvesterhci.vgpu.cli.console;

import static java.util.Objects.requireNonNullElse;

import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.device.ClaimEdits;
import io.harvesterhci.vgpu.cli.device.DeviceEdit;
import io.harvesterhci.vgpu.cli.device.DeviceLookup;
import io.harvesterhci.vgpu.cli.device.ReleaseEdits;
import io.harvesterhci.vgpu.cli.device.VfEdits;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Claims and releases devices, and sets a NIC's count, as {@code vgpu devices} does. */
record DeviceActions(Connection connection) {
    enum Action {
        CLAIM,
        RELEASE,
        VFS
    }

    /**
     * What the page asks of a device.
     *
     * @param agreed the notes that the user has seen. Null only asks for them
     */
    record Request(
            @Nullable Action action,
            @Nullable String name,
            @Nullable String user,
            boolean whenIdle,
            @Nullable Long count,
            @Nullable List<String> agreed) {}

    record Outcome(List<String> notes, boolean applied, List<String> warnings) {}

    /** Writes only if the user has seen all that the plan has to say. */
    Outcome handle(Request request) throws IOException {
        DeviceEdit edit = plan(request);
        if (request.agreed() == null || !request.agreed().containsAll(edit.notes())) {
            edit.rehearse(connection);
            return new Outcome(edit.notes(), false, List.of());
        }
        return new Outcome(edit.notes(), true, edit.apply(connection));
    }

    private DeviceEdit plan(Request request) throws IOException {
        Action action = request.action();
        String name = request.name();
        if (action == null || name == null) {
            throw new IllegalArgumentException("no action or no name");
        }
        ClusterDevices devices = DeviceEdit.load(connection, Audience.CONSOLE);
        DeviceLookup lookup = new DeviceLookup(devices, Optional.empty());
        return switch (action) {
            case CLAIM ->
                new ClaimEdits(devices, Audience.CONSOLE, userOf(request)).plan(lookup.claimable(List.of(name)));
            case RELEASE ->
                new ReleaseEdits(devices, Audience.CONSOLE, request.whenIdle()).plan(lookup.claimable(List.of(name)));
            case VFS -> new VfEdits(devices).plan(lookup.nic(name), countOf(request), Optional.empty());
        };
    }

    private static String userOf(Request request) {
        String user = requireNonNullElse(request.user(), "").strip();
        return user.isEmpty() ? ClaimEdits.DEFAULT_USER : user;
    }

    private static long countOf(Request request) throws IOException {
        return Optional.ofNullable(request.count()).orElseThrow(() -> new IOException("Enter the number of VFs."));
    }
}
