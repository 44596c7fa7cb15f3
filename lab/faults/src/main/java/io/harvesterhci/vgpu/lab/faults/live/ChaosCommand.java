package io.harvesterhci.vgpu.lab.faults.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.harvesterhci.vgpu.lab.faults.Broken;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.Model;
import io.harvesterhci.vgpu.lab.faults.Seat;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * What {@code lab/chaos} runs inside the lab that it has started: {@code rounds SEED COUNT} or {@code cycles SEED
 * COUNT}.
 */
public final class ChaosCommand {
    private ChaosCommand() {}

    public static void main(String[] arguments) throws IOException {
        Path state = Path.of(requireNonNull(System.getenv("LAB_STATE")));
        Dice dice = new Dice(Long.parseLong(arguments[1]));
        int count = Integer.parseInt(arguments[2]);
        List<Seat> seats = seatsIn(state, dice);
        PrintWriter out = new PrintWriter(System.out, true, UTF_8);
        boolean kept = true;
        try (Api api = new Api();
                PrintWriter story =
                        new PrintWriter(Files.newOutputStream(state.resolve("log/chaos.log")), true, UTF_8)) {
            LabSite site = new LabSite(
                    api, state, seats.stream().map(Seat::node).distinct().toList(), story);
            Waits.until("the add-on to own every GPU", () -> owns(site, seats));
            if (arguments[0].equals("cycles")) {
                kept = new Cycles(site, seats.get(0), out).areFlat(count);
                out.println(kept ? "Both stayed flat" : "One has grown");
            } else {
                new Rounds(site, dice, seats, out).play(count);
            }
        } catch (Broken e) {
            out.println(e.getMessage());
            kept = false;
        }
        System.exit(kept ? 0 : 1);
    }

    /** A pool gets one of each node's cards, and a person the other. */
    private static List<Seat> seatsIn(Path state, Dice dice) throws IOException {
        List<Seat> seats = new ArrayList<>();
        try (Stream<Path> nodes = Files.list(state.resolve("nodes"))) {
            for (Path node : nodes.sorted().toList()) {
                List<Model> models = Arrays.stream(
                                LabNode.read(node.resolve("gpus")).split(",", -1))
                        .flatMap(word -> Arrays.stream(Model.values())
                                .filter(model -> word.equals(model.simulated(word.endsWith("-small")))))
                        .toList();
                int pooled = dice.below(2);
                for (int index = 0; index < models.size(); index++) {
                    seats.add(new Seat(node.getFileName().toString(), index, models.get(index), index == pooled));
                }
            }
        }
        return seats;
    }

    private static boolean owns(LabSite site, List<Seat> seats) {
        return site.list("SRIOVGPUDevice").size() == seats.size()
                && site.list("VGPUNode").stream()
                                .filter(report ->
                                        report.at("/status/role").asText().equals("Owner"))
                                .count()
                        == site.nodes.size();
    }
}
