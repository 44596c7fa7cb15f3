package io.harvesterhci.vgpu.lab.bench;

import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.lab.faults.Host;
import io.harvesterhci.vgpu.lab.faults.live.LabNode;
import io.harvesterhci.vgpu.lab.faults.live.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/**
 * Tells when a real kubelet has the devices of a type, by its checkpoint, which it writes right after taking a list.
 */
final class Kubelet {
    private final LabNode node;
    private final String resource;
    private final WatchService changes;

    Kubelet(LabNode node, String type) throws IOException {
        this.node = node;
        resource = Host.resourceOf(type);
        changes = node.directory().getFileSystem().newWatchService();
        requireNonNull(node.checkpointFile().getParent()).register(changes, StandardWatchEventKinds.ENTRY_CREATE);
    }

    /** The healthy ones. */
    int count() {
        return node.advertised().getOrDefault(resource, Set.of()).size();
    }

    /** Returns as soon as their number passes the test. */
    void await(IntPredicate wanted) {
        while (!wanted.test(count())) {
            awaitCheckpoint();
        }
    }

    /** When it last took a list. A plugin that only ends leaves the checkpoint as it is. */
    Instant writtenAt() throws IOException {
        return Files.getLastModifiedTime(node.checkpointFile()).toInstant();
    }

    void awaitCheckpoint() {
        try {
            WatchKey key = changes.poll(3, TimeUnit.MINUTES);
            if (key == null) {
                throw new IllegalStateException(
                        "gave up waiting for the kubelet, which has " + count() + " of " + resource);
            }
            key.pollEvents();
            key.reset();
        } catch (InterruptedException e) {
            throw Waits.interrupted(e);
        }
    }
}
