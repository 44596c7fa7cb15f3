package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Attempt.toApply;
import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.VERSION;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * A new user with the release archive and nothing else, who follows the manual in it. Each step goes on from the one
 * before.
 */
@ExtendWith(KeepLogsOfFailures.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ManualIT {

    private static final String NAME = "harvester-vgpu-" + VERSION;
    private static final String IMAGE = "registry.example.com/gpu/harvester-vgpu:" + VERSION;

    /**
     * All that is changed in an example: an address, a command that never ends, an install that PlainKubeVirtIT
     * makes, and what needs the pcidevices of TakeOverIT.
     */
    private static final Map<String, String> CHANGES = Map.of(
            "https://charts.example.com/vgpu",
            "http://127.0.0.1:8080/charts",
            "kubectl vgpu ui",
            "kubectl vgpu ui --help",
            "helm install",
            "helm template",
            "vgpu take-over --all",
            "vgpu take-over --all --dry-run",
            "vgpu hand-back node1",
            "vgpu hand-back node1 --help",
            "vgpu uninstall",
            "vgpu uninstall --dry-run");

    /** The first line of a block that the reader is to save. */
    private static final Pattern FILE_NAME = Pattern.compile("\\A# (\\S+\\.yaml)\\n");

    private final GpuNode node = new GpuNode("node1");
    private final Set<String> followed = new HashSet<>();
    private Path home;

    @BeforeAll
    void unpack(@TempDir Path directory) throws IOException {
        // This also builds the archive, if it is missing or out of date.
        Lab.start("--addon-off", "node1=a2,a100-small,l40s-small,nvme,usb-key,x520");
        Path elsewhere = Files.createDirectory(directory.resolve("my downloads"));
        Path archive = Lab.DIRECTORY.resolve("../deploy/target/" + NAME + "-release.tar.gz");
        Command.run("", List.of("tar", "-xzf", archive.toString(), "-C", elsewhere.toString()))
                .succeeded();
        home = elsewhere.resolve(NAME);
        // What the lab has from the checkout.
        kubectl("delete", SYSTEM, Addon.OURS.object());
        Lab.run(
                "rm",
                "-r",
                Lab.STATE.resolve("www/charts").toString(),
                Lab.STATE.resolve("dist").toString());
        Lab.onNode("node1", "ctr", "--namespace=k8s.io", "images", "rm", "localhost/harvester-vgpu:" + VERSION);
    }

    @AfterAll
    void down() {
        ctl("down");
    }

    @Test
    @Order(1)
    void itIsInstalledAndAllPartsHaveOneVersion() throws IOException {
        List<String> steps = page("install.md").blocks("sh");
        Path release = home.resolve("deploy/target/release");
        run(steps.get(0));
        ctl("import", release.resolve(NAME + "-image.tar").toString());
        Lab.run(
                "cp",
                "-r",
                release.resolve("charts").toString(),
                Lab.STATE.resolve("www").toString());
        String labsValues =
                contentOf(Lab.STATE.resolve("values.yaml").toFile()).replaceAll("(?m)^image:\n(  .*\n)+", "");
        Files.writeString(release.resolve("addon.yaml"), labsValues.indent(4), StandardOpenOption.APPEND);

        steps.stream().skip(1).forEach(this::run);
        followed.add("install.md");

        assertThat(get(node.agent(), SYSTEM).at("/spec/containers/0/image").asText())
                .isEqualTo(IMAGE);
        assertThat(run("vgpu --version"))
                .isEqualTo(kubectl("exec", SYSTEM, node.agent(), "--", "vgpu", "--version"))
                .isEqualTo("vgpu " + VERSION + "\n");
        assertThat(run("helm show chart deploy/" + NAME + ".tgz").lines())
                .contains("version: " + VERSION, "appVersion: " + VERSION);
        Addon.awaitOurs();
        // Java goes on in silence without an archive that it cannot use.
        assertThat(Lab.onNode("node1", "sh", "-c", "cat /proc/[0-9]*/maps 2>/dev/null | grep -o '[a-z]*\\.jsa'")
                        .lines())
                .contains("agent.jsa", "manager.jsa");
    }

    @Test
    @Order(2)
    void vgpusAreMadeByHandResizedAndAllTakenBack() throws IOException {
        follow("vgpus.md");

        assertThat(node.journal())
                .anyMatch(line -> line.matches("open .* default_workstation"))
                .anyMatch(line -> line.matches("create .* NVIDIA A2-8Q"))
                .anyMatch(line -> line.matches("create .* NVIDIA L40S-24Q"))
                .anyMatch(line -> line.matches("create .* GRID A100-3-20C"))
                .filteredOn(line -> line.matches("open .* default_desktop"))
                .hasSize(2);
        assertThat(node.vgpus()).isEmpty();
        assertThat(node.vfCount()).isZero();
    }

    @Test
    @Order(3)
    void theReadmeRunsAVmFromAPool() {
        Page readme = new Page(home.resolve("README.md"));
        readme.blocks("sh").stream().filter(block -> !block.startsWith("lab/")).forEach(this::run);

        assertThat(node.vgpus()).hasSize(2).containsKey(new Vm("desktop").deviceId());
    }

    @Test
    @Order(4)
    void theOtherPagesCommandsWork() throws IOException {
        // These two speak of the README's pool and VM.
        follow("troubleshooting.md");
        follow("operations.md");
        kubectl("delete", "vm,vgpupools", "--all");
        eventually(() -> assertThat(node.vgpus()).isEmpty());
        follow("pools.md");
        follow("passthrough.md");
        follow("reference.md");
        follow("security.md");

        assertThat(pages())
                .filteredOn(page -> !page.blocks("sh").isEmpty())
                .map(Page::name)
                .containsExactlyInAnyOrderElementsOf(followed);
        assertThat(run("JAVA_TOOL_OPTIONS=-Xlog:class+load vgpu --version"))
                .contains("source: shared objects file (top)");
    }

    /** A block is an object, the chart's values, or a permit list. */
    @Test
    @Order(5)
    void everyYamlBlockAndExampleIsAccepted() throws IOException {
        List<String> blocks =
                pages().stream().flatMap(page -> page.blocks("yaml").stream()).toList();
        assertThat(blocks).hasSizeGreaterThan(5);

        for (String block : blocks) {
            if (block.lines().anyMatch(line -> line.startsWith("apiVersion:"))) {
                toApply(block).isAdmitted();
            } else if (block.startsWith("mediatedDevices:")) {
                String patch = "spec:\n  configuration:\n    permittedHostDevices:\n" + block.indent(6);
                Command patched = Lab.attemptKubectl(
                        "",
                        "patch",
                        SharedLab.KUBEVIRT,
                        SYSTEM,
                        "--type=merge",
                        "--dry-run=server",
                        "--patch=" + patch);
                patched.succeeded();
                // The guard keeps the entries of this cluster's vGPUs. Any other warning is about the example.
                assertThat(patched.errors().lines()).allMatch(line -> line.startsWith("Warning: Kept the entries"));
            } else {
                Lab.attemptIn(
                                block,
                                "helm",
                                "template",
                                home.resolve("deploy/" + NAME + ".tgz").toString(),
                                "--values=-")
                        .succeeded();
            }
        }
        run("grep -l ^kind: deploy/examples/* | xargs -n 1 kubectl apply --dry-run=server -f");
    }

    private void follow(String name) throws IOException {
        Page page = page(name);
        for (String block : page.blocks("yaml")) {
            Matcher file = FILE_NAME.matcher(block);
            if (file.find()) {
                Files.writeString(home.resolve(file.group(1)), block);
            }
        }
        page.blocks("sh").forEach(this::run);
        followed.add(name);
    }

    /** In the unpacked folder, with its commands first on the PATH. */
    private String run(String example) {
        String script = example;
        for (Map.Entry<String, String> change : CHANGES.entrySet()) {
            script = script.replace(change.getKey(), change.getValue());
        }
        return Lab.run("bash", "-euxo", "pipefail", "-c", "cd \"$0\"; PATH=$PWD/bin:$PATH\n" + script, home.toString());
    }

    private Page page(String name) {
        return new Page(home.resolve("docs").resolve(name));
    }

    /** The administrators' pages. Those in {@code docs/dev} need a checkout. */
    private List<Page> pages() throws IOException {
        try (Stream<Path> files = Files.list(home.resolve("docs"))) {
            return files.filter(file -> file.toString().endsWith(".md"))
                    .map(Page::new)
                    .toList();
        }
    }
}
