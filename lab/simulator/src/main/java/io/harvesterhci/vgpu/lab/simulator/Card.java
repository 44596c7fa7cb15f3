package io.harvesterhci.vgpu.lab.simulator;

import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One card's state. The host's lock guards it. */
final class Card {
    static final String NVIDIA = "nvidia";

    final int index;
    final CardModel model;
    final SortedMap<Integer, Mdev> mdevsByVf = new TreeMap<>();
    boolean onBus = true;
    boolean vfsOn;
    boolean locked;

    @Nullable
    String driver;

    Card(int index, CardModel model) {
        this.index = index;
        this.model = model;
    }

    String address() {
        return function(0);
    }

    String vfAddress(int vf) {
        return function(CardModel.VF_OFFSET + vf);
    }

    int vfCount() {
        return vfsOn ? model.virtualFunctions() : 0;
    }

    /** The first vGPU fixes the size, though not the type, of all the others. */
    boolean hasRoom(int vf, Profile profile) {
        return !mdevsByVf.containsKey(vf)
                && mdevsByVf.size() < profile.maxInstances()
                && mdevsByVf.values().stream().allMatch(mdev -> mdev.profile.gigabytes() == profile.gigabytes());
    }

    private String function(int number) {
        return "0000:%02x:%02x.%d".formatted(0x08 + 0x10 * index, number / 8, number % 8);
    }
}
