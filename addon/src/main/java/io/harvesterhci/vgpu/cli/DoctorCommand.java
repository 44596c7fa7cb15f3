package io.harvesterhci.vgpu.cli;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.Pod;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.client.Connection;
import io.harvesterhci.vgpu.client.Lookup;
import io.harvesterhci.vgpu.host.HostSnapshot;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.view.Checkup;
import io.harvesterhci.vgpu.view.Findings;
import io.harvesterhci.vgpu.view.Installation;
import io.harvesterhci.vgpu.view.Overview;
import io.harvesterhci.vgpu.view.Problem;
import io.harvesterhci.vgpu.view.Problems;
import io.harvesterhci.vgpu.view.Reader;
import io.harvesterhci.vgpu.view.Sight;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = "Checks the chain from KubeVirt to driver and kubelet, and gives"
                + " a fix for each finding. Exits with 1 on any.",
        footerHeading = "%nExamples:%n",
        footer = {"  kubectl vgpu doctor", "  kubectl vgpu doctor --bundle report.json --node node1"})
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class DoctorCommand extends ClusterCommand {
    private static final int DEFAULT_HOSTS = 10;

    @Option(
            names = "--bundle",
            paramLabel = "FILE",
            arity = "0..1",
            fallbackValue = "vgpu-bundle.json",
            description =
                    "Also writes the findings and what sysfs shows of the GPUs, for a bug report and for vgpu inspect.")
    @Nullable
    Path bundle;

    @Option(
            names = "--node",
            paramLabel = "NODE",
            description =
                    "The bundle's nodes. Without it, " + DEFAULT_HOSTS + " at most, and those with problems first.")
    List<String> nodes = new ArrayList<>();

    @Mixin
    Output output;

    @Override
    void checkUsage() throws IOException {
        if (bundle == null && !nodes.isEmpty()) {
            throw misuse("--node chooses the nodes of a bundle; add --bundle");
        }
        if (bundle != null && Files.exists(bundle)) {
            throw new IOException(bundle + " exists; remove it, or give --bundle another name");
        }
    }

    @Override
    int run(Connection connection) throws IOException, InterruptedException {
        Sight sight =
                new Lookup(connection).want(Lookup.OVERVIEW).wantDiagnosis().sight();
        Findings findings = Findings.of(sight, Reader.COMMAND_LINE, Instant.now());
        Checkup checkup = Checkup.of(findings);
        if (checkup.checks().stream().allMatch(check -> check.skipped() != null)
                && checkup.findings().isEmpty()) {
            throw new IOException("nothing could be checked: "
                    + sight.gapAmong(Lookup.OVERVIEW).orElse(""));
        }
        output.print(checkup, () -> textOf(checkup));
        if (bundle != null) {
            Map<String, HostSnapshot> hosts =
                    snapshots(connection, sight.installed().orElseThrow(), hostsIn(sight.fleet()));
            new Bundle(checkup, Overview.of(findings), hosts).writeTo(bundle);
            tell("Wrote " + bundle + " with " + hosts.size()
                    + " of the nodes. It names nodes and VMs, and holds no secret.");
        }
        return checkup.findings().isEmpty() ? 0 : 1;
    }

    private List<String> hostsIn(Fleet fleet) throws IOException {
        for (String node : nodes) {
            reportOf(fleet, node);
        }
        return nodes.isEmpty()
                ? fleet.reports().list().stream()
                        .sorted(comparing((VGPUNode report) ->
                                        report.reportedGpus().isEmpty())
                                .thenComparing(report -> report.reportedGpus().stream()
                                        .allMatch(
                                                gpu -> Problems.on(gpu).stream().noneMatch(Problem::counts)))
                                .thenComparing(Metadata::nameOf))
                        .map(Metadata::nameOf)
                        .limit(DEFAULT_HOSTS)
                        .toList()
                : nodes;
    }

    /** A node that cannot be reached must not cost the report the others. */
    private Map<String, HostSnapshot> snapshots(Connection connection, Installation installed, List<String> hosts)
            throws InterruptedException {
        Map<String, HostSnapshot> snapshots = new TreeMap<>();
        for (String node : hosts) {
            try {
                Pod agent = installed
                        .agentOn(node)
                        .orElseThrow(() -> new IOException("no agent's pod is to be seen there"));
                snapshots.put(
                        node,
                        new ObjectMapper()
                                .readValue(
                                        connection.exec(agent, "vgpu", "snapshot", "--host-root=/host"),
                                        HostSnapshot.class));
            } catch (IOException e) {
                tell("vgpu: the bundle lacks node " + node + ": " + e.getMessage());
            }
        }
        return snapshots;
    }

    private String textOf(Checkup checkup) {
        Ink ink = ink();
        StringBuilder text = new StringBuilder();
        for (Checkup.Check check : checkup.checks()) {
            List<Problem> found = checkup.findings().stream()
                    .filter(each -> each.check() == check.name())
                    .toList();
            String verdict =
                    check.passed() ? ink.of(Ansi.Style.fg_green, "ok  ") : ink.of(Ansi.Style.fg_yellow, "skip");
            text.append(found.isEmpty() ? verdict : ink.of(Ansi.Style.fg_red, "FAIL"))
                    .append("  ")
                    .append(check.name().title())
                    .append(check.skipped() == null ? "" : " (" + check.skipped() + ")")
                    .append('\n');
            found.forEach(problem -> text.append(ink.problem(problem, "      ")));
            checkup.notes().stream()
                    .filter(note -> note.check() == check.name())
                    .forEach(note -> text.append(ink.problem(note, "      ")));
        }
        int count = checkup.findings().size();
        return text + "\n" + (count == 0 ? "No" : count) + (count == 1 ? " finding" : " findings")
                + (checkup.checks().stream().anyMatch(check -> check.skipped() != null)
                        ? " in what could be checked.\n"
                        : ".\n");
    }
}
