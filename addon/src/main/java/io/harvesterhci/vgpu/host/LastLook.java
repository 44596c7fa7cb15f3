package io.harvesterhci.vgpu.host;

import io.harvesterhci.vgpu.model.Names;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what was made of sysfs for as long as the files that can change still read the same. Most cannot while their
 * device exists, and all virtual functions of a card show the same room, so that takes a fraction of the reads. One
 * thread at a time may use it.
 */
public final class LastLook<T> {
    /** For what no such file shows, such as a vGPU that others have replaced with its like. */
    private static final Duration LONGEST_USE = Duration.ofMinutes(5);

    private static final Set<String> CHANGING = Set.of("driver", "sriov_numvfs", "current_vgpu_type", "vm_name");
    private static final Set<String> ROOM = Set.of(MdevBackend.TYPES, "available_instances", "creatable_vgpu_types");

    /** Makes something of the files, and of nothing else but its premise. */
    @FunctionalInterface
    public interface Look<T, E extends Exception> {
        T at(HostFiles files) throws E;
    }

    @FunctionalInterface
    private interface Question<A> {
        A ask() throws IOException;
    }

    /** An error counts as an answer, since some drivers give one wherever they have no figure. */
    private record Answer(Question<?> question, Object value) {
        boolean holds() {
            try {
                return value.equals(question.ask());
            } catch (IOException e) {
                return value.equals(e.toString());
            }
        }
    }

    private record Kept<T>(Object premise, T result, List<Answer> answers, Instant until) {}

    private final HostFiles files;
    private final InstantSource clock;
    private @Nullable Kept<T> kept;

    public LastLook(HostFiles files, InstantSource clock) {
        this.files = files;
        this.clock = clock;
    }

    /** The premise is whatever else the look's result follows from. */
    public <E extends Exception> T take(Object premise, Look<T, E> look) throws E {
        if (kept != null
                && kept.premise().equals(premise)
                && clock.instant().isBefore(kept.until())
                && kept.answers().stream().allMatch(Answer::holds)) {
            return kept.result();
        }
        Notes notes = new Notes();
        T result = look.at(notes);
        kept = new Kept<>(premise, result, notes.answers, clock.instant().plus(LONGEST_USE));
        return result;
    }

    /** The next look reads every file. */
    public void forget() {
        kept = null;
    }

    private final class Notes implements HostFiles {
        private final List<Answer> answers = new ArrayList<>();

        /** By a file's name: the one function whose room is read again. */
        private final Map<String, String> witnesses = new HashMap<>();

        @Override
        public List<String> list(String directory) throws IOException {
            return ask(names -> !ROOM.contains(nameOf(directory)) || canChange(directory), () -> files.list(directory));
        }

        @Override
        public Optional<String> read(String file) throws IOException {
            return ask(text -> canChange(file), () -> files.read(file));
        }

        @Override
        public Optional<String> linkTarget(String link) throws IOException {
            // An mdev can be made anew under its old id, with another type and group.
            boolean changing = canChange(link) || Names.isUuid(nameOf(link.substring(0, link.lastIndexOf('/'))));
            // The kernel lists a new function before it has added all of its links.
            return ask(target -> changing || target.isEmpty(), () -> files.linkTarget(link));
        }

        @Override
        public void write(String file, String text) throws IOException {
            throw new IOException("/" + file + ": a look only reads");
        }

        private <A> A ask(Predicate<A> again, Question<A> question) throws IOException {
            try {
                A value = question.ask();
                if (again.test(value)) {
                    answers.add(new Answer(question, value));
                }
                return value;
            } catch (IOException e) {
                answers.add(new Answer(question, e.toString()));
                throw e;
            }
        }

        private boolean canChange(String path) {
            String name = nameOf(path);
            if (!ROOM.contains(name)) {
                return CHANGING.contains(name);
            }
            String function = path.substring(0, path.indexOf('/', SysfsNode.PCI_DEVICES.length() + 1));
            return witnesses.computeIfAbsent(name, first -> function).equals(function);
        }

        private static String nameOf(String path) {
            return path.substring(path.lastIndexOf('/') + 1);
        }
    }
}
