package io.harvesterhci.vgpu.cli.output;

import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.api.DeviceEntry;
import io.harvesterhci.vgpu.cluster.doctor.device.DeviceState;
import io.harvesterhci.vgpu.cluster.status.DeviceOverview;
import io.harvesterhci.vgpu.core.common.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The list of devices in a terminal. What does not fit a column follows the table. */
public record DevicesText(TerminalColours colours) {
    public String of(List<DeviceOverview> devices, long leftOut) {
        String more =
                leftOut == 0 ? "" : "\n--all also lists " + leftOut + " of the chipset's functions and USB hubs.\n";
        if (devices.isEmpty()) {
            return leftOut > 0
                    ? more.stripLeading()
                    : "No device has been found. The add-on lists them while its passthrough.enabled is on.\n";
        }
        String table = new Table<>(devices)
                .column("NAME", DeviceOverview::name)
                .column("ADDRESS", DeviceOverview::address)
                .column("DRIVER", DeviceOverview::driver)
                .column("STATE", DevicesText::stateOf)
                .column(
                        "DEVICENAME",
                        device -> device.pooled() ? device.deviceName() + " (pooled)" : device.deviceName())
                .column("DESCRIPTION", DevicesText::descriptionOf)
                .text();
        return table
                + section(
                        "Protected",
                        devices.stream()
                                .filter(device -> device.state() == DeviceState.PROTECTED && device.finding() == null)
                                .map(device -> Text.line(device.name() + ": " + device.protection()) + "\n"))
                + section(
                        "Findings",
                        devices.stream()
                                .flatMap(device -> Stream.ofNullable(device.finding()))
                                .map(finding -> colours.finding(finding, "")))
                + section(
                        "Notes",
                        devices.stream()
                                .flatMap(device -> noteOn(device).stream())
                                .distinct())
                + more;
    }

    private String section(String title, Stream<String> lines) {
        String text = lines.collect(joining());
        return text.isEmpty() ? "" : "\n" + colours.heading(title) + text;
    }

    private static Optional<String> noteOn(DeviceOverview device) {
        String node = "Node " + Text.line(device.node());
        if (device.stale()) {
            return Optional.of(node + " is shown as it was last reported. Run kubectl vgpu doctor.\n");
        }
        return device.ours() || device.finding() != null
                ? Optional.empty()
                : Optional.of(node + " is not served by the add-on, so nothing says which devices its host needs.\n");
    }

    private static String stateOf(DeviceOverview device) {
        String state = device.state().code();
        if (device.holder() != null) {
            state = (device.state() == DeviceState.HELD ? "" : state + ", ") + "held by " + device.holder();
        } else if (!device.vfs().isEmpty()) {
            state += " as " + device.vfs().size() + " VFs";
        }
        return device.finding() == null
                ? state
                : state + " (" + device.finding().reason() + ")";
    }

    private static @Nullable String descriptionOf(DeviceOverview device) {
        String description = device.description();
        return switch (device.kind()) {
            case DeviceEntry.NIC ->
                "SR-IOV NIC" + (description == null ? "" : ": " + description.replaceFirst("^[^:]*: ", ""));
            case DeviceEntry.USB -> "USB" + (description == null ? "" : ": " + description);
            default -> description;
        };
    }
}
