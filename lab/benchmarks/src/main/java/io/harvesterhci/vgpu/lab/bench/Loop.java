package io.harvesterhci.vgpu.lab.bench;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Runs a pass when it is woken or its wait is over, and never two at once. */
final class Loop {
    private final ScheduledExecutorService threads;
    private final Callable<Duration> pass;
    private Optional<Future<?>> next = Optional.empty();
    private boolean busy;
    private boolean woken;
    private boolean stopped;

    /** The pass returns how long the next may wait. */
    Loop(ScheduledExecutorService threads, Callable<Duration> pass) {
        this.threads = threads;
        this.pass = pass;
    }

    synchronized void wake() {
        woken = true;
        if (!busy && !stopped) {
            busy = true;
            next.ifPresent(timer -> timer.cancel(false));
            threads.execute(this::run);
        }
    }

    synchronized void stop() {
        stopped = true;
    }

    private void run() {
        synchronized (this) {
            woken = false;
        }
        try {
            finish(pass.call());
        } catch (Exception e) {
            // The executor would keep it to itself.
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e);
        }
    }

    private synchronized void finish(Duration wait) {
        busy = false;
        next = Optional.of(threads.schedule(this::wake, woken ? 0 : wait.toMillis() + 1, TimeUnit.MILLISECONDS));
    }
}
