package io.harvesterhci.vgpu.lab.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The steps of {@code lab/bench}, which share a folder: {@code tree DIR} before a lab that needs one, {@code NAME DIR
 * [PEER]} inside a lab, and then {@code table DIR} or {@code json DIR}.
 */
public final class BenchCommand {
    private BenchCommand() {}

    public static void main(String[] arguments) throws IOException {
        String step = arguments[0];
        Path work = Path.of(arguments[1]);
        Path figures = work.resolve("figures");
        switch (step) {
            case "tree" -> PlainTree.write(work.resolve("tree/sys"));
            case "table", "json" -> {
                Report report = Report.read(figures);
                System.out.print(step.equals("json") ? report.json() : report.table());
                System.exit(report.missesATarget() ? 1 : 0);
            }
            default -> {
                // The threads of a failed measurement would keep the process alive.
                Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
                    failure.printStackTrace(System.err);
                    System.exit(2);
                });
                Report.append(
                        figures,
                        measure(step, work, Arrays.stream(arguments).skip(2).findFirst()));
            }
        }
        System.exit(0);
    }

    private static List<Figure> measure(String name, Path work, Optional<String> peer) throws IOException {
        Lab lab = new Lab();
        return switch (name) {
            case "enable" -> new Enable(lab).measure();
            case "demand" -> new Demand(lab).measure();
            case "restore" -> new Restore(lab).measure();
            case "footprint" -> new Footprint(lab).measure();
            case "server" -> new Footprint(lab).measureServer();
            case "allocate" -> new Plugins(lab, work, peer).allocate();
            case "reregister" -> new Plugins(lab, work, peer).reregister();
            case "fleet" -> new Fleet(lab).measure();
            default -> throw new IllegalArgumentException("there is no benchmark " + name);
        };
    }
}
