package io.harvesterhci.vgpu.scenario;

import static io.harvesterhci.vgpu.scenario.Passthrough.NIC;
import static io.harvesterhci.vgpu.scenario.Passthrough.NVME;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.console.ConsoleServer;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.Addon;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console's routes for devices and for taking over, without a browser. */
class ConsoleActionsTest {
    @TempDir
    Path directory;

    private World world;
    private AddonRelease release;
    private Connection connection;
    private ConsoleServer console;

    private void open(World shown) throws IOException {
        world = shown;
        release = new AddonRelease(world, directory);
        connection = Connection.open(directory.resolve("config"), null, null);
        console = new ConsoleServer(connection, 0);
    }

    @AfterEach
    void close() {
        console.close();
        connection.close();
        release.close();
    }

    /** Takes the body in YAML. */
    private JsonNode post(String route, String body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(console.address()).resolve("/api/" + route))
                .header("Authorization", "Bearer " + console.address().split("token=", -1)[1])
                .POST(HttpRequest.BodyPublishers.ofString(
                        FakeApiServer.yaml(body).toString()))
                .build();
        return FakeApiServer.yaml(HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body());
    }

    @Test
    void aClaimIsWrittenOnlyOnceAllThatItDoesHasBeenShown() throws Exception {
        open(Passthrough.world("radeon"));
        String claim = "{action: claim, name: " + DevicesCase.VIDEO + ", user: ada, agreed: %s}";

        JsonNode plan = post("devices", claim.formatted("[]"));
        assertThat(plan.at("/notes/0").asText()).contains(DevicesCase.AUDIO);
        assertThat(release.terminal.api.writes).isEmpty();

        assertThat(post("devices", claim.formatted(plan.path("notes")))
                        .path("applied")
                        .asBoolean())
                .isTrue();
        assertThat(world.passthrough
                        .claimOf(DevicesCase.AUDIO)
                        .at("/spec/userName")
                        .asText())
                .isEqualTo("ada");
    }

    @Test
    void refusalsAreInTheConsolesWordsAndWriteNothing() throws Exception {
        open(DevicesCase.runOn(Passthrough.world("nvme", "x520", "a2").enableGpu(), "db", NVME));

        assertThat(refusalOf("action: release, name: " + NVME)).contains("held by VM default/db", "choose to wait");
        assertThat(refusalOf("action: claim, name: " + World.GPU)).contains("on the GPUs page");
        assertThat(refusalOf("action: vfs, name: " + NIC)).contains("number of VFs");
        assertThat(refusalOf("action: vfs, count: -1, name: " + NIC)).contains("cannot have -1 VFs");
        assertThat(refusalOf("action: burn, name: " + NIC)).contains("not one of this console's");
        assertThat(refusalOf("action: claim")).contains("not one of this console's");
        assertThat(release.terminal.api.writes).isEmpty();
    }

    private String refusalOf(String fields) throws IOException, InterruptedException {
        return post("devices", "{agreed: [], " + fields + "}").path("error").asText();
    }

    @Test
    void aTakeOverHasTheCommandsPlanAndIsWrittenOnlyAsItWasShown() throws Exception {
        open(new World("a2").settle());
        release.besidePciDevices("v1.7.1").helmWorks = false;

        JsonNode changes = post("take-over", "{agreed: [another plan]}").at("/outline/changes");
        assertThat(changes)
                .isNotEmpty()
                .allMatch(line -> release.succeed("take-over --all --dry-run").contains(line.asText()));
        assertThat(release.terminal.api.writes).isEmpty();

        assertThat(post("take-over", "{agreed: " + changes + "}")
                        .at("/awaited/0")
                        .asText())
                .startsWith("Helm has yet");
        release.helmWorks = true;
        release.terminal.api.change(release::react);
        assertThat(post("take-over", "{follows: true}").path("awaited").toString())
                .isEqualTo("[]");
        assertThat(release.role()).isEqualTo("Owner");
    }

    @Test
    void underGitOpsATakeOverOnlyGivesTheValue() throws Exception {
        open(new World("a2").settle());
        release.besidePciDevices("v1.7.1");
        world.annotate(Addon.class, AddonRelease.NAME, "argocd.argoproj.io/tracking-id", "x");

        JsonNode changes = post("take-over", "{nodes: [node1]}").at("/outline/changes");

        assertThat(post("take-over", "{nodes: [node1], agreed: " + changes + "}")
                        .path("instructions")
                        .asText())
                .contains("Argo CD", "ownedNodes: \"kubernetes.io/hostname in (node1)\"");
        assertThat(release.terminal.api.writes).isEmpty();
    }
}
