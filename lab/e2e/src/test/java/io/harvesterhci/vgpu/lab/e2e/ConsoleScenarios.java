package io.harvesterhci.vgpu.lab.e2e;

import static io.harvesterhci.vgpu.lab.e2e.Lab.SYSTEM;
import static io.harvesterhci.vgpu.lab.e2e.Lab.ctl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.eventually;
import static io.harvesterhci.vgpu.lab.e2e.Lab.get;
import static io.harvesterhci.vgpu.lab.e2e.Lab.kubectl;
import static io.harvesterhci.vgpu.lab.e2e.Lab.patch;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q4;
import static io.harvesterhci.vgpu.lab.e2e.SharedLab.Q8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.lab.browser.Browser;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.openqa.selenium.Keys;

/**
 * One administrator's first day with the console. Each step goes on from the one before. All that a form
 * can do is tried without a lab, in the scenario tests.
 */
@ExtendWith(KeepLogsOfFailures.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ConsoleScenarios {
    private static final String FILTER = "Filter by node, model, type or VM";
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

    final GpuNode a2 = new GpuNode("node1");
    private final GpuNode a100 = new GpuNode("node1", 1);
    private final GpuNode l40s = new GpuNode("node2");
    Browser browser;
    private String address;

    @BeforeAll
    void up() {
        Lab.start("--script-time", "4s", "node1=a2,a100", "node2=l40s");
        address = ctl("console").strip();
        browser = new Browser();
    }

    @AfterAll
    void down() {
        Optional.ofNullable(browser).ifPresent(Browser::close);
        ctl("down");
    }

    @BeforeEach
    void open() {
        browser.open(address);
    }

    @AfterEach
    void thePageHadNoErrorAndBrokeNoPolicy() {
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    @Order(1)
    void aGpuIsEnabledInAModeByTheKeyboardAlone() {
        browser.open(address, Browser.Device.KEYBOARD);
        browser.press("Enable: " + a2.gpu());
        browser.awaitFocusOn("Share this GPU");
        assertThat(browser.optionsOf("Mode")).hasSize(2).noneMatch(mode -> mode.startsWith("MIG"));
        for (String next : List.of("Mode", "If a VM uses it", "YAML", "Cancel", "Apply")) {
            browser.type(Keys.TAB);
            browser.awaitFocusOn(next);
            if (next.equals("Mode")) {
                browser.type(Keys.ARROW_DOWN);
            }
        }
        browser.type(Keys.ENTER);

        browser.awaitText("[aria-label='GPU " + a2.gpu() + "']", "Ready", "MixedSize", "16 GiB", "undivided");
        assertThat(a2.sim("mode", a2.address())).isEqualTo("mixed");
    }

    @Test
    @Order(2)
    void vgpusAreCreatedAndOnlyWhatFitsIsOffered() throws IOException {
        browser.press("Add vGPU: " + a2.gpu());
        browser.choose("Type", Q8 + " \u00b7 8 GiB \u00b7 room for 2");
        browser.apply();
        browser.awaitCount(".share.free", 1);

        browser.press("Add vGPU: " + a2.gpu());
        assertThat(browser.optionsOf("Type")).noneMatch(type -> type.contains("A2-16"));
        browser.choose("Type", Q4 + " \u00b7 4 GiB \u00b7 room for 2");
        browser.press("YAML");
        browser.awaitText("dialog pre", "kind: \"VGPUDevice\"", Q4);
        assertThat(browser.controls()).doesNotContain("").doesNotHaveDuplicates();
        browser.photograph("vgpu");
        browser.apply();

        browser.awaitCount(".share.free", 2);
        assertThat(a2.vgpus().values()).containsExactlyInAnyOrder(Q4, Q8);

        browser.press("Add vGPU: " + a2.gpu());
        browser.choose("Type", "NVIDIA A2-2Q");
        browser.apply();
        browser.press("NVIDIA A2-2Q, free");
        browser.press("Keep a vGPU here");
        browser.apply();
        eventually(() -> assertThat(a2.vgpus().values()).containsExactlyInAnyOrder(Q4, Q8));
    }

    @Test
    @Order(3)
    void aPoolShowsItsPlanAndIsThenApplied() throws IOException {
        browser.press("Pools");
        browser.press("New pool");
        browser.awaitFocusOn("Name");
        assertThat(browser.all("dialog .error")).isEmpty();
        browser.press("Show plan");
        browser.awaitCount("dialog .error", 1);
        browser.fill("Name", "de..sign" + Keys.ENTER);
        browser.awaitText("dialog [role=alert]", "Name: \"de..sign\"");
        browser.fill("Name", "design");
        browser.pressSlowly("Add a row to Fixed vGPUs");
        browser.fill("Type, row 1 of Fixed vGPUs", "L40S-12Q");
        browser.fill("Per GPU, row 1 of Fixed vGPUs", "2");
        browser.press("GPUs");
        browser.fill("Models", "L40S");
        browser.press("Show plan");

        browser.awaitText("[aria-label=Plan]", "enable", "2 \u00d7 L40S-12Q", l40s.gpu());
        assertThat(get("vgpupools").path("items")).isEmpty();
        assertThat(browser.controls()).doesNotContain("").doesNotHaveDuplicates();
        browser.photograph("pool");

        browser.fill("Per GPU, row 1 of Fixed vGPUs", "3");
        browser.press("Show plan");
        browser.awaitText("[aria-label=Plan]", "3 \u00d7 L40S-12Q");
        browser.apply();

        browser.awaitText("main tbody", "design", "1 of 1 ready", "Ready");
        assertThat(l40s.vgpus().values()).hasSize(3).containsOnly("NVIDIA L40S-12Q");
    }

    @Test
    @Order(4)
    void aVmIsGivenAVgpuAndTheBarNamesIt() {
        Vm vm = Vm.create("desk", "Halted", "gpus");
        browser.press("Virtual machines");
        browser.press("Edit vGPUs: default/desk");
        browser.press("Add a row to vGPUs");
        browser.choose("Type, row 1 of vGPUs", Q8 + " \u00b7 8 GiB \u00b7 1 free");
        browser.apply();
        vm.setRunStrategy("Always");

        browser.press("GPUs");
        browser.awaitText(".share.held", "8Q", "desk");
        eventually(vm::runningInstance);
        assertThat(a2.vgpus()).containsEntry(vm.deviceId(), Q8);
    }

    @Test
    @Order(5)
    void theApiServersRefusalAppearsAtTheForm() throws IOException {
        Attempt.toDisable("sriovgpudevice/" + a2.gpu()).isRefused("desk");
        browser.press("Edit: " + a2.gpu());
        browser.press("Share this GPU");
        browser.press("Apply");

        browser.awaitText("dialog [role=alert]", "Cannot disable " + a2.gpu(), "Stop VM default/desk", "or tick");
        browser.photograph("refusal");
        assertThat(get("sriovgpudevice", a2.gpu()).at("/spec/enabled").asBoolean())
                .isTrue();
    }

    @Test
    @Order(6)
    void anEditMadeMeanwhileIsNotOverwrittenAndAPoolIsDeleted() {
        browser.press("Pools");
        browser.press("Edit: design");
        browser.fill("Per GPU, row 1 of Fixed vGPUs", "1");
        patch("vgpupool/design", "{'spec': {'reclaimed': {'vgpus': [{'type': 'L40S-12Q', 'count': 1}]}}}");
        browser.press("Show plan");

        browser.awaitText("dialog [role=alert]", "Someone has changed this");

        browser.press("Delete");
        browser.awaitText("[aria-label=Plan]", "remove", "L40S-12Q");
        browser.press("Really delete");
        browser.awaitText("main", "There is no pool yet");
        assertThat(get("vgpupools").path("items")).isEmpty();
    }

    @Test
    @Order(7)
    void aMigLayoutIsMade() throws IOException {
        browser.press("Enable: " + a100.gpu());
        browser.apply();
        a100.awaitReason(a100.gpu(), "Ready");
        browser.press("MIG layout: " + a100.gpu());
        browser.press("Put the GPU in MIG mode, and keep this layout");
        browser.press("Add a row to GPU instances");
        browser.choose("Profile, row 1 of GPU instances", "2g.10gb");
        browser.fill("Count, row 1 of GPU instances", "4");
        browser.press("Apply");
        browser.awaitText("dialog [role=alert]", "cannot hold 4 x 2g.10gb");
        browser.fill("Count, row 1 of GPU instances", "3");
        browser.apply();

        eventually(() -> assertThat(a100.sim("instances", a100.address()).lines())
                .hasSize(3)
                .allMatch(line -> line.startsWith("2g.10gb")));
        browser.awaitText("[aria-label='GPU " + a100.gpu() + "']", "Ready", "MIG\n", "2g.10gb");
        browser.photograph("overview");
    }

    @Test
    @Order(8)
    void aReadOnlyUserSeesEverythingAndIsToldWhyNothingApplies() {
        browser.open(ctl("console", "--kubeconfig", Lab.userWith("viewer", "harvester-vgpu-viewer"))
                .strip());

        browser.awaitText(".top", "Read-only", "Live");
        browser.awaitText(".share.held", "desk");
        browser.press("Add vGPU: " + a2.gpu());
        browser.awaitText("dialog", "You may look, but not update vgpudevices", "harvester-vgpu-admin");
        browser.press("YAML");
        browser.awaitText("dialog pre", "VGPUDevice");
        assertThat(browser.all("dialog [type=submit]")).isEmpty();
        browser.press("Close");
        browser.press("Virtual machines");
        browser.awaitText("main", "You may not list virtualmachines");
    }

    @Test
    @Order(9)
    void aUserWithoutRightsOrWithoutTheTokenIsTold() {
        browser.open(ctl("console", "--kubeconfig", Lab.userWith("nobody")).strip());
        browser.awaitText("main", "You may not list vgpunodes", "harvester-vgpu-viewer");

        browser.open(address + "x");
        browser.awaitText("[role=alert]", "lacks the token");
    }

    @Test
    @Order(10)
    @Tag("slow")
    void aLostClusterIsShownAndFoundAgain() {
        browser.awaitText(".top", "Live");
        String server = Lab.run("pgrep", "--exact", "kube-apiserver").strip();
        Lab.run("kill", "-STOP", server);
        try {
            browser.awaitText("main", "Lost the cluster", "desk");
        } finally {
            Lab.run("kill", "-CONT", server);
        }

        browser.awaitText(".top", "Live");
        kubectl("annotate", "vgpudevice", a2.slot(1), "vgpu.harvesterhci.io/out-of-service=true");
        browser.awaitText(".share.unhealthy", "4Q");
        kubectl("annotate", "vgpudevice", a2.slot(1), "vgpu.harvesterhci.io/out-of-service-");
    }

    @Test
    @Order(11)
    @Tag("slow")
    void theAddonsValuesAreEditedAndHelmsRefusalIsShown() throws IOException {
        String instance = new Vm("desk").runningInstance();
        List<String> journal = a2.journal();
        browser.press("Settings");
        browser.choose("Log level", "warn");
        browser.press("Agent");
        browser.fill("Fatal XIDs", "48, 79");
        assertThat(browser.controls()).doesNotContain("").doesNotHaveDuplicates();
        browser.photograph("settings");
        browser.apply();
        ctl("await-addon", "harvester-vgpu");
        Addon.awaitOurs();

        assertThat(get("daemonset", SYSTEM, "harvester-vgpu-agent").toString())
                .contains("--log-level=warn", "--fatal-xids=48,79\"", "/run/gpu-host");
        assertThat(new Vm("desk").runningInstance()).isEqualTo(instance);
        assertThat(a2.journal()).isEqualTo(journal);

        browser.press("Settings");
        browser.press("Node labels");
        browser.press("Add a NodeFeatureRule");
        browser.press("Apply");
        browser.awaitText("dialog [role=alert]", "Helm has refused its settings, so they are not in force");
    }

    /** The reports are copies, and no manager is left to clear them away. */
    @Test
    @Order(22)
    @Tag("slow")
    void twoHundredNodesArePagedAndFilteredAndTheirTextStaysText() throws IOException {
        SharedLab.scaleManager(0);
        String status = a2.report().toString().replace("\"desk\"", '"' + MARKUP + '"');
        String reports = IntStream.range(2, 200)
                .mapToObj(index -> "{\"apiVersion\": \"vgpu.harvesterhci.io/v1alpha1\", \"kind\":"
                        + " \"VGPUNode\", \"metadata\": {\"name\":"
                        + " \"rack-%03d\"}, \"status\": %s}".formatted(index, status))
                .collect(joining("\n"));
        Lab.attemptKubectl(reports, "create", "-f", "-").succeeded();
        Lab.attemptKubectl(reports, "apply", "--server-side", "--subresource=status", "-f", "-")
                .succeeded();

        browser.awaitText(".pager", "1\u201320 of 200 nodes");
        browser.awaitCount(".node", 20);
        browser.press("Next");
        browser.awaitText(".node h2", "rack-020", "rack-039");
        browser.fill(FILTER, "RACK-199 a100");
        browser.awaitCount(".node", 1);
        browser.awaitText(".share.held", MARKUP);
        assertThat(browser.all("main img")).isEmpty();

        browser.press("Theme: auto");
        String light = browser.all("body").get(0).getCssValue("background-color");
        browser.press("Theme: light");
        assertThat(browser.all("body").get(0).getCssValue("background-color")).isNotEqualTo(light);
        browser.photograph("dark");
        kubectl(
                "delete",
                "--raw=/apis/vgpu.harvesterhci.io/v1alpha1/vgpunodes"
                        + "?fieldSelector=metadata.name!=node1,metadata.name!=node2");
    }
}
