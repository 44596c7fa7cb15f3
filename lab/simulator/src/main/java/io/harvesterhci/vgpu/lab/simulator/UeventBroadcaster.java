package io.harvesterhci.vgpu.lab.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import jnr.ffi.LibraryLoader;

/** Sends uevents over netlink into each network namespace that is mounted in one directory, and into no other. */
final class UeventBroadcaster {
    private static final int O_RDONLY = 0;
    private static final int CLONE_NEWNET = 0x40000000;
    private static final int AF_NETLINK = 16;
    private static final int SOCK_DGRAM = 2;
    private static final int NETLINK_KOBJECT_UEVENT = 15;
    private static final int MSG_DONTWAIT = 0x40;
    /** A {@code sockaddr_nl}: the family, padding, no port, and the kernel's multicast group. */
    private static final byte[] KERNEL_GROUP = ByteBuffer.allocate(12)
            .order(ByteOrder.nativeOrder())
            .putShort(0, (short) AF_NETLINK)
            .putInt(8, 1)
            .array();

    /** The C library. It is public for jnr-ffi to implement. */
    public interface Libc {
        int open(String path, int flags);

        int setns(int descriptor, int type);

        int socket(int domain, int type, int protocol);

        long sendto(int socket, byte[] message, long length, int flags, byte[] address, int addressLength);

        int close(int descriptor);
    }

    private final Path namespaces;
    private final Libc libc = LibraryLoader.create(Libc.class).load("c");
    /** setns moves the thread that calls it, so that thread does nothing else. */
    private final Executor sender = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "uevents");
        thread.setDaemon(true);
        return thread;
    });

    UeventBroadcaster(Path namespaces) {
        this.namespaces = namespaces;
    }

    /** Returns at once. Like the kernel, it drops what it cannot deliver. */
    void send(String uevent) {
        sender.execute(() -> broadcast(uevent.getBytes(UTF_8)));
    }

    private void broadcast(byte[] message) {
        // The directory comes with the node's first pod.
        if (!Files.isDirectory(namespaces)) {
            return;
        }
        try (Stream<Path> entries = Files.list(namespaces)) {
            for (Path namespace : entries.toList()) {
                if (!enter(namespace) || !sendHere(message)) {
                    System.err.println("A uevent did not reach " + namespace);
                }
            }
        } catch (IOException | UncheckedIOException e) {
            System.err.println("A uevent was dropped: " + e);
        }
    }

    /** Fails for a pod that is just starting or ending. */
    private boolean enter(Path namespace) {
        int descriptor = libc.open(namespace.toString(), O_RDONLY);
        if (descriptor < 0) {
            return false;
        }
        boolean entered = libc.setns(descriptor, CLONE_NEWNET) == 0;
        libc.close(descriptor);
        return entered;
    }

    private boolean sendHere(byte[] message) {
        int socket = libc.socket(AF_NETLINK, SOCK_DGRAM, NETLINK_KOBJECT_UEVENT);
        if (socket < 0) {
            return false;
        }
        long sent = libc.sendto(socket, message, message.length, MSG_DONTWAIT, KERNEL_GROUP, KERNEL_GROUP.length);
        libc.close(socket);
        return sent == message.length;
    }
}
