package io.harvesterhci.vgpu.lab.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import jnr.ffi.Pointer;
import ru.serce.jnrfuse.FuseFillDir;
import ru.serce.jnrfuse.FuseStubFS;
import ru.serce.jnrfuse.struct.FileStat;
import ru.serce.jnrfuse.struct.FuseFileInfo;

/**
 * Shows the simulated sysfs as a file system. One unlisted file, {@code /control}, takes a command line and then reads
 * as the exit code on a line of its own and the output.
 */
final class SysfsFuse extends FuseStubFS {
    private static final String CONTROL = "/control";
    private static final int PAGE_BYTES = 4096;

    @FunctionalInterface
    private interface Operation {
        int run() throws Errno;
    }

    /** The command runs in the read, because the kernel lets only one write to a file run at a time. */
    private static final class Conversation {
        final Session session;
        final StringBuilder request = new StringBuilder();
        ByteBuffer answer = ByteBuffer.allocate(0);

        Conversation(Session session) {
            this.session = session;
        }

        synchronized void say(String text) {
            request.append(text);
        }

        synchronized ByteBuffer answer() {
            if (!request.isEmpty()) {
                Reply reply = session.run(request.toString());
                request.setLength(0);
                answer = UTF_8.encode(reply.exitCode() + "\n" + reply.output());
            }
            return answer;
        }
    }

    private final Sysfs sysfs;
    private final Supplier<Session> sessions;
    private final AtomicLong lastHandle = new AtomicLong();
    private final Map<Long, Conversation> conversations = new ConcurrentHashMap<>();

    SysfsFuse(Sysfs sysfs, Supplier<Session> sessions) {
        this.sysfs = sysfs;
        this.sessions = sessions;
    }

    @Override
    public int getattr(String path, FileStat stat) {
        return answer(() -> {
            stat.st_mode.set(path.equals(CONTROL) ? FileStat.S_IFREG | 0666 : modeOf(sysfs.find(path, false)));
            stat.st_nlink.set(1);
            stat.st_size.set(PAGE_BYTES);
            return 0;
        });
    }

    @Override
    public int readlink(String path, Pointer buffer, long size) {
        return answer(() -> {
            buffer.putString(0, sysfs.readLink(path), (int) size, UTF_8);
            return 0;
        });
    }

    @Override
    public int readdir(String path, Pointer buffer, FuseFillDir filler, long offset, FuseFileInfo file) {
        return answer(() -> {
            Stream.concat(Stream.of(".", ".."), sysfs.list(path).stream())
                    .forEach(name -> filler.apply(buffer, name, null, 0));
            return 0;
        });
    }

    @Override
    public int open(String path, FuseFileInfo file) {
        if (path.equals(CONTROL)) {
            long handle = lastHandle.incrementAndGet();
            conversations.put(handle, new Conversation(sessions.get()));
            file.fh.set(handle);
        }
        return access(path, 0);
    }

    @Override
    public int opendir(String path, FuseFileInfo file) {
        return access(path, 0);
    }

    @Override
    public int access(String path, int mask) {
        return answer(() -> {
            if (!path.equals(CONTROL)) {
                sysfs.find(path, false);
            }
            return 0;
        });
    }

    @Override
    public int read(String path, Pointer buffer, long size, long offset, FuseFileInfo file) {
        return answer(() -> {
            Conversation conversation = conversations.get(file.fh.get());
            ByteBuffer content = conversation == null ? UTF_8.encode(sysfs.read(path)) : conversation.answer();
            if (conversation == null) {
                content.position((int) Math.min(offset, content.limit()));
            }
            byte[] chunk = new byte[(int) Math.min(size, content.remaining())];
            content.get(chunk);
            buffer.put(0, chunk, 0, chunk.length);
            return chunk.length;
        });
    }

    @Override
    public int write(String path, Pointer buffer, long size, long offset, FuseFileInfo file) {
        byte[] bytes = new byte[(int) size];
        buffer.get(0, bytes, 0, bytes.length);
        return answer(() -> {
            Conversation conversation = conversations.get(file.fh.get());
            if (conversation == null) {
                sysfs.write(path, new String(bytes, UTF_8));
            } else {
                conversation.say(new String(bytes, UTF_8));
            }
            return bytes.length;
        });
    }

    /** A shell's {@code >} truncates first, and sysfs lets it. */
    @Override
    public int truncate(String path, long size) {
        return 0;
    }

    @Override
    public int release(String path, FuseFileInfo file) {
        Optional.ofNullable(conversations.remove(file.fh.get())).ifPresent(ended -> ended.session.close());
        return 0;
    }

    private static int modeOf(Entry entry) {
        if (entry instanceof Entry.Attribute attribute) {
            return FileStat.S_IFREG | (attribute.show() == null ? 0 : 0444) | (attribute.store() == null ? 0 : 0200);
        }
        return entry instanceof Entry.Link ? FileStat.S_IFLNK | 0777 : FileStat.S_IFDIR | 0755;
    }

    private static int answer(Operation operation) {
        try {
            return operation.run();
        } catch (Errno e) {
            return -e.code().number;
        }
    }
}
