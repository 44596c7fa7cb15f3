package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes up pools, one for a GPU. Each fixed layout fits an empty card. */
final class PoolWriter {
    private final Site site;
    private final Dice dice;
    private final Map<Seat, List<String>> resources = new HashMap<>();

    PoolWriter(Site site, Dice dice) {
        this.site = site;
        this.dice = dice;
    }

    void rewrite(Seat seat) {
        String mode = dice.oneIn(2) ? "EqualSize" : dice.pick(seat.model().modes());
        List<String> types = seat.model().typesIn(mode);
        String fixed = dice.pick(types);
        List<String> onDemand = types.stream().filter(type -> !dice.oneIn(4)).toList();
        String lent = dice.pick(types);
        String spares = dice.pick(List.of(
                "null",
                "{vgpus: null, onDemand: " + onDemand(List.of(lent)) + "}",
                "{onDemand: null, vgpus: [{type: '" + lent + "', count: 1}]}"));
        int count = dice.below(3);
        JsonNode pool = Json.parse("""
                {spec: {nodeSelector: {matchLabels: {'kubernetes.io/hostname': '%s'}}, gpuSelector: {addresses: ['%s']},
                  mode: '%s', vgpus: %s, onDemand: %s, reclaimed: %s}}
                """.formatted(
                        seat.node(),
                        seat.address(),
                        mode,
                        count == 0 ? null : "[{type: '" + fixed + "', count: " + count + "}]",
                        onDemand.isEmpty() ? onDemand(List.of(fixed)) : onDemand(onDemand),
                        spares));
        if (site.patch("VGPUPool", seat.gpu(), pool) || site.create("VGPUPool", seat.gpu(), pool)) {
            Stream<String> regular = Stream.concat(Stream.of(fixed), onDemand.stream());
            resources.put(
                    seat,
                    Stream.concat(
                                    regular,
                                    Stream.of(lent + Host.RECLAIMED, lent + Host.RECLAIMED)
                                            .filter(any -> !spares.equals("null")))
                            .map(Host::resourceOf)
                            .toList());
        }
    }

    /** What VMs may ask of the seat's last pool. */
    List<String> resourcesOf(Seat seat) {
        return resources.getOrDefault(seat, List.of());
    }

    private static String onDemand(List<String> types) {
        return "{types: ['" + String.join("', '", types) + "'], releaseAfter: '5s'}";
    }
}
