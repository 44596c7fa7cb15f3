package io.harvesterhci.vgpu.lab.simulator;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * {@code check MODEL...} tests the names. {@code mount ROOT DEV NETNS STATE SECONDS MODEL...} runs a host and prints
 * its journal: it fills the node's simulated root and its {@code /dev}, sends uevents into the network namespaces in
 * NETNS, and keeps in the file STATE what outlives a boot. Its {@code sriov-manage} takes SECONDS for a GPU.
 */
public final class SimulatorMain {
    /**
     * Like sysfs, it must show every change at once. Only names that exist are cached, which hides nothing: every
     * operation on one still comes to us with its path.
     */
    private static final String[] OPTIONS = {
        "-o", "allow_other,direct_io,attr_timeout=0,negative_timeout=0,entry_timeout=60"
    };

    private final NodeFiles files;
    private final StateFile state;
    private final NvidiaHost host;

    private SimulatorMain(NodeFiles files, StateFile state, List<String> models) throws IOException {
        this.files = files;
        this.state = state;
        this.host = new NvidiaHost(models, state.load(), this::onChange);
    }

    public static void main(String[] arguments) throws IOException {
        List<String> words = List.of(arguments);
        try {
            if (words.get(0).equals("check")) {
                new NvidiaHost(words.subList(1, words.size()), line -> {}).tree();
            } else {
                Path root = Path.of(words.get(1));
                NodeFiles files = new NodeFiles(root, Path.of(words.get(2)));
                Duration scriptTime = Duration.ofSeconds(Long.parseLong(words.get(5)));
                new SimulatorMain(files, new StateFile(Path.of(words.get(4))), words.subList(6, words.size()))
                        .mount(root.resolve("sys"), new UeventBroadcaster(Path.of(words.get(3))), scriptTime);
            }
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
        }
    }

    private void mount(Path mountPoint, UeventBroadcaster uevents, Duration scriptTime) {
        // This saves the state too: a MIG mode that was pending is now in force, and may not last another boot.
        onChange("boot");
        host.onKernelLog(files::log);
        host.onUevent(uevents::send);
        SriovManage script = new SriovManage(host, usual -> sleep(scriptTime));
        new SysfsFuse(new Sysfs(host), () -> new Session(host, script)).mount(mountPoint, true, false, OPTIONS);
    }

    private void onChange(String event) {
        System.out.println(event);
        try {
            HostDevices devices = new HostDevices(host);
            files.showNodes(Set.copyOf(devices.nodes()));
            files.showTexts(devices.procFiles());
            files.showOpeners(Set.copyOf(host.openers()));
            files.showScripts(host.scripts());
            state.save(host.persistent());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void sleep(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
