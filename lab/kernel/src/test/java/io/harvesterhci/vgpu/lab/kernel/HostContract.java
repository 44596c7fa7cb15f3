package io.harvesterhci.vgpu.lab.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ThrowingRunnable;

/** What Linux does, by subject. The simulator has to do the same. */
abstract class HostContract {
    static final String INVALID = "Invalid argument";
    static final String BUSY = "Device or resource busy";

    final Host host;

    private final List<Runnable> closers = new ArrayList<>();

    HostContract(Host host) {
        this.host = host;
    }

    Runnable open(String deviceId) throws IOException {
        Runnable close = host.open(deviceId);
        closers.add(close);
        return close;
    }

    void closeAll() {
        closers.forEach(Runnable::run);
    }

    static String function(String address) {
        return "bus/pci/devices/" + address + "/";
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).pollDelay(Duration.ZERO).untilAsserted(assertion);
    }

    static void awaitEnd(BooleanSupplier... calls) {
        eventually(() -> assertThat(calls).allMatch(BooleanSupplier::getAsBoolean));
    }

    /** No condition shows that a call will not end, so it is watched for a while. */
    static void assertBlocked(BooleanSupplier... calls) {
        await().atMost(Duration.ofMinutes(1))
                .during(Duration.ofSeconds(1))
                .until(() -> Arrays.stream(calls).noneMatch(BooleanSupplier::getAsBoolean));
    }
}
