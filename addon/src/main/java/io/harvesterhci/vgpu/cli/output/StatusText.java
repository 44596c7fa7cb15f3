package io.harvesterhci.vgpu.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.harvesterhci.vgpu.cluster.capacity.FramebufferSizes;
import io.harvesterhci.vgpu.cluster.capacity.TypeCapacity;
import io.harvesterhci.vgpu.cluster.capacity.VgpuState;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.vm.WaitingVm;
import io.harvesterhci.vgpu.cluster.status.GpuOverview;
import io.harvesterhci.vgpu.cluster.status.Overview;
import io.harvesterhci.vgpu.core.common.NodeRole;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.common.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;

/** The overview in a terminal. The bars are in ASCII, and read the same without colour. */
public record StatusText(TerminalColours colours) {
    private static final int BAR_WIDTH = 48;
    private static final int LISTED = 20;
    private static final String LEGEND = "# held   = free   ~ reclaimed   ! unhealthy   . undivided\n";

    public String of(Overview overview) {
        String nodes = overview.nodes().isEmpty()
                ? "No NVIDIA GPU has been found. If there is one, run kubectl vgpu doctor.\n"
                : overview.nodes().stream().map(this::node).collect(joining("\n", "", "\n" + LEGEND));
        // The other pools have a finding or a note.
        List<Overview.PoolOverview> withGpus = overview.pools().stream()
                .filter(pool -> !Reason.NO_GPUS.code().equals(pool.reason()))
                .toList();
        return nodes
                + section("Capacity", overview.types(), StatusText::types)
                + shortSection("Pools", "pools", withGpus, StatusText::pools)
                + shortSection("Waiting VMs", "waiting", overview.waiting(), StatusText::waiting)
                + shortSection("Findings", "problems", overview.problems(), this::findings)
                + shortSection("Notes", "notes", overview.notes(), this::findings)
                + section("Not checked", overview.unchecked(), lines -> String.join("\n", lines) + "\n");
    }

    private <T> String shortSection(String title, String field, List<T> items, Function<List<T>, String> body) {
        int more = items.size() - LISTED;
        return section(title, items.stream().limit(LISTED).toList(), body)
                + (more > 0 ? "And " + more + " more, which -o yaml has under " + field + ".\n" : "");
    }

    private String findings(List<ClusterFinding> findings) {
        return findings.stream().map(finding -> colours.finding(finding, "")).collect(joining());
    }

    public static String types(List<TypeCapacity> types) {
        return new Table<>(types)
                .column("TYPE", TypeCapacity::type)
                .column("RESOURCE", TypeCapacity::resourceName)
                .column("SIZE", each -> FramebufferSizes.inWords(each.sizeMib()))
                .column("FREE", TypeCapacity::free)
                .column("USED", TypeCapacity::used)
                .column("CREATABLE", TypeCapacity::creatable)
                .column("WAITING", TypeCapacity::waiting)
                .column(
                        "ON DEMAND",
                        each -> each.pools().isEmpty() ? null : each.onDemand() + " by " + Table.listed(each.pools()))
                .text();
    }

    private <T> String section(String title, List<T> items, Function<List<T>, String> body) {
        return items.isEmpty() ? "" : "\n" + colours.heading(title) + body.apply(items);
    }

    private String node(Overview.NodeOverview node) {
        String notes = (NodeRole.ofCode(node.role()) == NodeRole.COMPANION ? " (managed by pcidevices-controller)" : "")
                + (node.stale() == null ? "" : " (" + node.stale().reason() + "; as last reported)");
        return colours.heading(Text.line(node.name()) + notes)
                + node.gpus().stream().map(this::gpu).collect(joining());
    }

    private String gpu(GpuOverview gpu) {
        String title = Stream.of(
                        requireNonNullElse(gpu.name(), gpu.address()),
                        gpu.product(),
                        gpu.framebufferMib() == null ? null : FramebufferSizes.inWords(gpu.framebufferMib()),
                        gpu.mode(),
                        gpu.pool() == null ? null : "pool " + gpu.pool(),
                        gpu.reason())
                .filter(Objects::nonNull)
                .map(Text::line)
                .collect(joining("   "));
        if (!gpu.enabled() && gpu.vgpus().isEmpty()) {
            return "  " + title + "\n";
        }
        StringBuilder text = new StringBuilder("  " + title + "\n    " + bar(gpu) + "\n");
        if (!gpu.instances().isEmpty()) {
            text.append(gpu.instances().stream()
                    .map(instance -> Text.line(instance.profile()))
                    .collect(joining(", ", "    GPU instances: ", "\n")));
        }
        Map<String, Integer> alike = new LinkedHashMap<>();
        for (GpuOverview.Share share : gpu.vgpus()) {
            String holder = share.holder() == null ? "" : ": " + share.holder();
            alike.merge(Text.line(share.type() + " " + share.state().code() + holder), 1, Integer::sum);
        }
        alike.forEach((words, count) -> text.append("    " + count + " x " + words + "\n"));
        return text.toString();
    }

    private String bar(GpuOverview gpu) {
        int vgpusMib = gpu.vgpus().stream()
                .mapToInt(share -> requireNonNullElse(share.sizeMib(), 0))
                .sum();
        long total = Math.max(1, Math.max(vgpusMib, requireNonNullElse(gpu.framebufferMib(), 0)));
        StringBuilder bar = new StringBuilder("[");
        long mib = 0;
        int drawn = 0;
        for (GpuOverview.Share share : gpu.vgpus()) {
            mib += requireNonNullElse(share.sizeMib(), 0);
            int width = Math.max(1, (int) (mib * BAR_WIDTH / total) - drawn);
            drawn += width;
            int length = Math.max(1, width - 1);
            bar.append(piece(share.state(), length)).append("|".repeat(width - length));
        }
        return bar + ".".repeat(Math.max(0, BAR_WIDTH - drawn)) + "]"
                + (gpu.uncutMib() == null ? "" : " " + FramebufferSizes.inWords(gpu.uncutMib()) + " undivided");
    }

    private String piece(VgpuState state, int length) {
        return switch (state) {
            case HELD -> colours.of(Ansi.Style.fg_blue, "#".repeat(length));
            case FREE -> colours.of(Ansi.Style.fg_green, "=".repeat(length));
            case RECLAIMED -> colours.of(Ansi.Style.fg_magenta, "~".repeat(length));
            case UNHEALTHY -> colours.of(Ansi.Style.fg_red, "!".repeat(length));
        };
    }

    private static String pools(List<Overview.PoolOverview> pools) {
        return new Table<>(pools)
                .column("NAME", Overview.PoolOverview::name)
                .column("GPUS", pool -> pool.readyGpuCount() + "/" + pool.gpuCount())
                .column("PER GPU", pool -> Table.listed(pool.fixed()))
                .column("ON DEMAND", pool -> Table.listed(pool.onDemand()))
                .column("RECLAIMED", StatusText::reclaimedOf)
                .column("STATE", Overview.PoolOverview::reason)
                .text();
    }

    private static @Nullable String reclaimedOf(Overview.PoolOverview pool) {
        List<String> types = new ArrayList<>(pool.spares());
        pool.sparesOnDemand().forEach(type -> types.add(type + " on demand"));
        return Table.listed(types);
    }

    private static String waiting(List<WaitingVm> vms) {
        return new Table<>(vms)
                .column("VM", vm -> vm.namespace() + "/" + vm.name())
                .column("WANTS", vm -> vm.count() + " x " + vm.type())
                .column("WHY", WaitingVm::message)
                .text();
    }
}
