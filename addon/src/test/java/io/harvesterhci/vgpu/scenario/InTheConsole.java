package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.console.ConsoleServer;
import io.harvesterhci.vgpu.lab.browser.Browser;
import io.harvesterhci.vgpu.lab.browser.Browser.Device;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The real console in Chromium, on a {@link World} in place of a cluster. */
@Tag("slow")
abstract class InTheConsole {
    static final String ALERT = "dialog [role=alert]";
    static final String GPU_PANEL = "[aria-label='GPU " + World.GPU + "']";
    static Browser browser;

    World world;
    WorldApi cluster;

    @TempDir
    private Path directory;

    private Connection connection;
    private ConsoleServer console;

    /** Runs once with each {@link Device}. */
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(Device.class)
    @interface ByMouseAndByKeyboard {}

    @BeforeAll
    static void startBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void stopBrowser() {
        browser.close();
    }

    void open(World shown, Device device) throws IOException {
        world = shown;
        WorldApi api = new WorldApi(world);
        api.change(this::install);
        open(shown, api, device);
    }

    /** On a cluster that has the add-on's parts already. */
    void open(World shown, WorldApi api, Device device) throws IOException {
        world = shown;
        cluster = api;
        connection = Connection.open(Files.writeString(directory.resolve("config"), cluster.kubeconfig()), null, null);
        console = new ConsoleServer(connection, 0);
        browser.open(console.address(), device);
    }

    /** What the chart makes, as far as the findings read it. */
    private void install() {
        String part = "metadata: {namespace: harvester-system,"
                + " labels: {app.kubernetes.io/name: harvester-vgpu, app.kubernetes.io/component: %s}}\n";
        world.api.edit(Deployment.class, "manager", part.formatted("manager") + "spec: {template: {spec: {}}}");
        for (String pod : List.of("agent", "manager")) {
            world.api.edit(
                    Pod.class,
                    pod,
                    part.formatted(pod)
                            + "spec: {nodeName: node1}\nstatus: {conditions: [{type: Ready, status: 'True'}]}");
        }
    }

    /** For a write that the webhooks warn of. */
    void applyDespite(String warning) {
        browser.press("Apply");
        browser.awaitText("dialog", "Saved, with a warning", warning);
        browser.press("Close");
        browser.awaitNoForm();
    }

    /** A VM that runs on a free vGPU of this type. */
    static World withVm(World world, String name, String type) {
        world.settle().startVm(name, type);
        world.api.edit(Pod.class, "launcher-" + name, "spec: {nodeName: node1}");
        world.harvester.addVm(name, "Always", type);
        return world.settle();
    }

    @AfterEach
    void thePageHadNoErrorAndBrokeNoPolicy() {
        List<String> complaints = browser.complaints();
        console.close();
        connection.close();
        cluster.close();
        assertThat(complaints).isEmpty();
    }
}
