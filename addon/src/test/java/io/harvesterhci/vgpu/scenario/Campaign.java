package io.harvesterhci.vgpu.scenario;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * {@code FIRST_SEED COUNT}: runs histories on every core, and exits with 1 if one fails. A single one tells its story.
 */
final class Campaign {
    private static final int PROGRESS = 1_000;

    private Campaign() {}

    public static void main(String[] arguments) {
        long first = Long.parseLong(arguments[0]);
        int count = Integer.parseInt(arguments[1]);
        List<History.Outcome> outcomes = run(first, count);
        if (count == 1) {
            outcomes.get(0).story().forEach(System.out::println);
        }
        long failed =
                outcomes.stream().filter(outcome -> outcome.failure() != null).count();
        List<Duration> recoveries =
                outcomes.stream().map(History.Outcome::recovery).sorted().toList();
        System.out.printf(
                "%d histories from seed %d, %d failed: %d faults, %d VM starts, %d failed admissions%n",
                count,
                first,
                failed,
                outcomes.stream().mapToInt(History.Outcome::faults).sum(),
                outcomes.stream().mapToInt(History.Outcome::vmStarts).sum(),
                outcomes.stream().mapToInt(History.Outcome::failedAdmissions).sum());
        System.out.printf(
                "Recovery in virtual time: median %d s, longest %d s, %d over %d s%n",
                recoveries.get(count / 2).toSeconds(),
                recoveries.get(count - 1).toSeconds(),
                recoveries.stream()
                        .filter(time -> time.compareTo(History.RECOVERY) > 0)
                        .count(),
                History.RECOVERY.toSeconds());
        System.exit(failed == 0 ? 0 : 1);
    }

    /** Seeds are taken in order, so that a run that is cut short has covered the first ones. */
    static List<History.Outcome> run(long first, int count) {
        AtomicInteger taken = new AtomicInteger();
        return IntStream.range(0, count)
                .parallel()
                .mapToObj(any -> {
                    int index = taken.getAndIncrement();
                    History.Outcome outcome = History.run(first + index);
                    if (outcome.failure() != null) {
                        System.out.println("Seed " + outcome.seed() + ": " + outcome.failure());
                    }
                    if (index > 0 && index % PROGRESS == 0) {
                        System.out.println(index + " of " + count);
                    }
                    return count == 1 ? outcome : outcome.withoutStory();
                })
                .toList();
    }

    /** The first breach of a promise, among the histories with passthrough or among the others. */
    static String firstFailure(int promise, boolean withPassthrough) {
        return LongStream.rangeClosed(1, 200)
                .filter(seed -> History.hasPassthrough(seed) == withPassthrough)
                .mapToObj(seed -> History.run(seed).failure())
                .filter(failure -> failure != null && failure.startsWith("Promise " + promise))
                .findFirst()
                .orElse("none");
    }
}
