package io.harvesterhci.vgpu.host.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;

/** Collects what a command prints, up to a limit, so that a runaway one cannot exhaust the heap. */
public final class CommandOutput extends OutputStream {
    /** An L40S takes 35 KB to list its types, and GPUs with MIG have several times as many. */
    private static final int MAX_BYTES = 1 << 20;

    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();

    @Override
    public void write(int oneByte) {
        write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        kept.write(bytes, offset, Math.min(length, MAX_BYTES - kept.size()));
    }

    public CommandResult endedWith(int exitCode) {
        return new CommandResult(exitCode, kept.toString(UTF_8));
    }
}
