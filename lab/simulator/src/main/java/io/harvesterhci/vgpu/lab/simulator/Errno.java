package io.harvesterhci.vgpu.lab.simulator;

import java.io.IOException;

/** A refusal, as the kernel would give it. */
public final class Errno extends IOException {
    private static final long serialVersionUID = 1L;

    /** Linux's numbers, and glibc's words for them. */
    public enum Code {
        EPERM(1, "Operation not permitted"),
        ENOENT(2, "No such file or directory"),
        EINTR(4, "Interrupted system call"),
        EIO(5, "Input/output error"),
        ENXIO(6, "No such device or address"),
        EACCES(13, "Permission denied"),
        EBUSY(16, "Device or resource busy"),
        EEXIST(17, "File exists"),
        ENODEV(19, "No such device"),
        ENOTDIR(20, "Not a directory"),
        EISDIR(21, "Is a directory"),
        EINVAL(22, "Invalid argument"),
        ENOSPC(28, "No space left on device"),
        ERANGE(34, "Numerical result out of range");

        final int number;
        private final String text;

        Code(int number, String text) {
            this.number = number;
            this.text = text;
        }
    }

    private final Code code;

    Errno(Code code) {
        super(code.text);
        this.code = code;
    }

    Errno(Code code, String context) {
        super(context + ": " + code.text);
        this.code = code;
    }

    static void throwIf(boolean refuse, Code code) throws Errno {
        if (refuse) {
            throw new Errno(code);
        }
    }

    /** Most are the answer that a file does not exist, and the trace would cost more than the search. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }

    public Code code() {
        return code;
    }
}
