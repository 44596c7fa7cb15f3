package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** Which card is behind which bridge, and the number that its bus gets. GPUs have slots and buses of their own. */
final class Slots {
    static final String NVME = "nvme";

    /** A display card and its sound function, which share an IOMMU group. */
    static final String RADEON = "radeon";

    static final int PER_KIND = 8;

    private static final int BUSES_PER_ROW = 0x10;
    private static final int GPU_BUS = 0x08;

    /** The index counts the cards of a kind. */
    record Slot(String model, int index, String bridge, int bus) {
        PciFunction function() {
            return PciFunction.behind(bridge, bus);
        }
    }

    private final Map<Integer, Slot> byBus = new TreeMap<>();

    Slots(List<String> models, List<String> addedCards) {
        fill(models, name -> NicModel.named(name).isPresent(), 0x05, index -> "%02x.0".formatted(0x14 + index));
        fill(models, NVME::equals, 0x06, index -> "1d." + index);
        fill(models, RADEON::equals, 0x07, index -> "1e." + index);
        for (int index = 0; index < addedCards.size(); index++) {
            String[] card = addedCards.get(index).split(" ", 2);
            insert(new Slot(card[1], PER_KIND + index, "0000:00:1f." + index, PciFunction.busOf(card[0])));
        }
    }

    static boolean takes(String model) {
        return model.equals(NVME)
                || model.equals(RADEON)
                || NicModel.named(model).isPresent();
    }

    List<Slot> all() {
        return List.copyOf(byBus.values());
    }

    private void fill(List<String> models, Predicate<String> kind, int firstBus, IntFunction<String> bridge) {
        List<String> cards = models.stream().filter(kind).toList();
        if (cards.size() > PER_KIND) {
            throw new IllegalArgumentException("a simulated node takes at most " + PER_KIND + " NICs, " + PER_KIND
                    + " of " + NVME + " and " + PER_KIND + " of " + RADEON);
        }
        for (int index = 0; index < cards.size(); index++) {
            insert(new Slot(
                    cards.get(index), index, "0000:00:" + bridge.apply(index), firstBus + BUSES_PER_ROW * index));
        }
    }

    /** The card that had the bus stays behind its bridge, and gets the next one. */
    private void insert(Slot slot) {
        Slot former = byBus.put(slot.bus, slot);
        if (former != null) {
            int next = former.bus + ((former.bus + 1) % BUSES_PER_ROW == GPU_BUS ? 2 : 1);
            insert(new Slot(former.model, former.index, former.bridge, next));
        }
    }
}
