package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The commands of one open handle on the control file. vGPUs that it opened stay open until it is closed. */
final class Session implements AutoCloseable {
    private static final String USAGE = """
            sriov-manage -e|-d ADDRESS|ALL
            driver stopped|starting|ready
            fault FAULT on|off
            bind ADDRESS DRIVER|none
            plug|unplug ADDRESS
            open UUID VM
            """;

    private final NvidiaHost host;
    private final SriovManage script;
    private final List<Runnable> closers = new ArrayList<>();

    Session(NvidiaHost host, SriovManage script) {
        this.host = host;
        this.script = script;
    }

    Reply run(String line) {
        List<String> words = List.of(line.strip().split("\\s+", -1));
        if (words.get(0).equals("sriov-manage")) {
            return script.run(words.subList(1, words.size()));
        }
        try {
            switch (words.get(0) + "/" + (words.size() - 1)) {
                case "driver/1" -> host.setDriver(constant(DriverState.class, words.get(1)));
                case "fault/2" ->
                    host.setFault(
                            constant(Fault.class, words.get(1)), constant(Switch.class, words.get(2)) == Switch.ON);
                case "bind/2" -> host.bind(words.get(1), words.get(2).equals("none") ? null : words.get(2));
                case "plug/1" -> host.setOnBus(words.get(1), true);
                case "unplug/1" -> host.setOnBus(words.get(1), false);
                case "open/2" -> closers.add(host.open(words.get(1), words.get(2)));
                default -> throw new IllegalArgumentException("the commands are:\n" + USAGE.stripTrailing());
            }
            return Reply.OK;
        } catch (IllegalArgumentException | Errno e) {
            return new Reply(1, e.getMessage() + "\n");
        }
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }

    private enum Switch {
        ON,
        OFF
    }

    private static <E extends Enum<E>> E constant(Class<E> type, String word) {
        Map<String, E> byWord = new TreeMap<>();
        for (E constant : type.getEnumConstants()) {
            byWord.put(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'), constant);
        }
        return Optional.ofNullable(byWord.get(word))
                .orElseThrow(() -> new IllegalArgumentException(
                        "\"" + word + "\" is not one of " + String.join(", ", byWord.keySet())));
    }
}
