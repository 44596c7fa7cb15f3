package io.harvesterhci.vgpu.cli.command;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.PodExec;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cli.offline.SupportBundle;
import io.harvesterhci.vgpu.cli.output.TerminalColours;
import io.harvesterhci.vgpu.cluster.cache.ClusterCache;
import io.harvesterhci.vgpu.cluster.doctor.check.DoctorReport;
import io.harvesterhci.vgpu.cluster.doctor.check.Findings;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.finding.ClusterFinding;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ChartObjects;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ReportedFindings;
import io.harvesterhci.vgpu.cluster.status.Overview;
import io.harvesterhci.vgpu.host.fs.HostSnapshot;
import io.harvesterhci.vgpu.kube.object.Metadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = "Checks the chain from KubeVirt to driver and kubelet, and gives"
                + " a fix for each finding. Exits with 1 on any.",
        footer = {"  kubectl vgpu doctor", "  kubectl vgpu doctor --bundle report.json --node node1"})
public final class DoctorCommand extends ClusterCommand {
    private static final int DEFAULT_HOSTS = 10;

    @Option(
            names = "--bundle",
            paramLabel = "FILE",
            arity = "0..1",
            fallbackValue = "vgpu-bundle.json",
            description = "Also writes the findings and the nodes' devices, for a bug report and for vgpu inspect.")
    @Nullable
    Path bundle;

    @Option(
            names = "--node",
            paramLabel = "NODE",
            description =
                    "The bundle's nodes. Without it, " + DEFAULT_HOSTS + " at most, and those with findings first.")
    List<String> nodes = new ArrayList<>();

    @Override
    protected void checkUsage() throws IOException {
        if (bundle == null && !nodes.isEmpty()) {
            throw misuse("--node chooses the nodes of a bundle; add --bundle");
        }
        if (bundle != null && Files.exists(bundle)) {
            throw new IOException(bundle + " exists; remove it, or give --bundle another name");
        }
    }

    @Override
    protected int run(Connection connection) throws IOException, InterruptedException {
        ClusterSnapshot snapshot = new SnapshotLoader(connection)
                .want(SnapshotLoader.OVERVIEW)
                .wantDiagnosis()
                .snapshot();
        Findings findings = new Findings(snapshot, Audience.COMMAND_LINE, Instant.now());
        DoctorReport report = DoctorReport.of(findings);
        if (report.checks().stream().allMatch(check -> check.skipped() != null)
                && report.findings().isEmpty()) {
            throw new IOException("nothing could be checked: "
                    + snapshot.gapAmong(SnapshotLoader.OVERVIEW).orElse(""));
        }
        output.print(report, () -> textOf(report));
        if (bundle != null) {
            Map<String, HostSnapshot> hosts =
                    snapshots(connection, snapshot.installed().orElseThrow(), hostsIn(snapshot.cluster()));
            new SupportBundle(report, Overview.of(findings), hosts).writeTo(bundle);
            tell("Wrote " + bundle + " with " + hosts.size()
                    + " of the nodes. It names nodes and VMs, and holds no secret.");
        }
        return report.findings().isEmpty() ? 0 : 1;
    }

    private List<String> hostsIn(ClusterCache cluster) throws IOException {
        for (String node : nodes) {
            reportOf(cluster, node);
        }
        if (!nodes.isEmpty()) {
            return nodes;
        }
        return cluster.reports().list().stream()
                .sorted(comparing((VGPUNode report) -> report.reportedGpus().isEmpty())
                        .thenComparing(report -> !hasFindings(report))
                        .thenComparing(Metadata::nameOf))
                .map(Metadata::nameOf)
                .limit(DEFAULT_HOSTS)
                .toList();
    }

    private static boolean hasFindings(VGPUNode report) {
        return report.reportedGpus().stream()
                .flatMap(gpu -> ReportedFindings.on(gpu).stream())
                .anyMatch(ClusterFinding::needsAttention);
    }

    /** A node that cannot be reached is left out, with a warning. */
    private Map<String, HostSnapshot> snapshots(Connection connection, ChartObjects installed, List<String> hosts)
            throws InterruptedException {
        Map<String, HostSnapshot> snapshots = new TreeMap<>();
        for (String node : hosts) {
            try {
                Pod agent = installed.agentOn(node).orElseThrow(() -> new IOException("no agent pod is visible on it"));
                byte[] json = PodExec.output(connection, agent, "vgpu", "snapshot", "--host-root=/host");
                snapshots.put(node, new ObjectMapper().readValue(json, HostSnapshot.class));
            } catch (IOException e) {
                tell("vgpu: the bundle lacks node " + node + ": " + e.getMessage());
            }
        }
        return snapshots;
    }

    private String textOf(DoctorReport report) {
        TerminalColours colours = colours();
        StringBuilder text = new StringBuilder();
        for (DoctorReport.Check check : report.checks()) {
            List<ClusterFinding> found = Stream.concat(report.findings().stream(), report.notes().stream())
                    .filter(each -> each.check() == check.name())
                    .toList();
            String verdict =
                    check.passed() ? colours.of(Ansi.Style.fg_green, "ok  ") : colours.of(Ansi.Style.fg_yellow, "skip");
            boolean fails = found.stream().anyMatch(ClusterFinding::needsAttention);
            text.append(fails ? colours.of(Ansi.Style.fg_red, "FAIL") : verdict);
            text.append(
                    "  " + check.name().title() + (check.skipped() == null ? "" : " (" + check.skipped() + ")") + "\n");
            found.forEach(finding -> text.append(colours.finding(finding, "      ")));
        }
        int count = report.findings().size();
        boolean partial = report.checks().stream().anyMatch(check -> check.skipped() != null);
        return text + "\n" + (count == 0 ? "No" : count) + (count == 1 ? " finding" : " findings")
                + (partial ? " in what could be checked.\n" : ".\n");
    }
}
