package io.harvesterhci.vgpu.lab.simulator;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Collects the vGPU types of one model. */
final class ProfileList {
    private final String prefix;
    private final int cardGigabytes;
    private final int mostVgpus;
    private final List<Profile> profiles = new ArrayList<>();

    ProfileList(String prefix, int cardGigabytes, int mostVgpus) {
        this.prefix = prefix;
        this.cardGigabytes = cardGigabytes;
        this.mostVgpus = mostVgpus;
    }

    /** Time-sliced types with consecutive ids. The suffix follows the size, and starts with the series. */
    ProfileList series(String suffix, int firstId, int... sizes) {
        for (int i = 0; i < sizes.length; i++) {
            int size = sizes[i];
            int max = Math.min(mostVgpus, cardGigabytes / size);
            profiles.add(new Profile(
                    firstId + i, prefix + size + suffix, suffix.charAt(0), size, max, mixedPlacements(size), null));
        }
        return this;
    }

    ProfileList migBacked(String suffix, int id, int size, InstanceProfile backing) {
        String name = prefix + backing.slices() + "-" + size + suffix;
        profiles.add(new Profile(
                id, name, suffix.charAt(0), size, backing.max() * (backing.gigabytes() / size), List.of(), backing));
        return this;
    }

    List<Profile> inOrder() {
        return profiles.stream().sorted(comparingInt(Profile::id)).toList();
    }

    /** The driver halves the card while two of the size fit in a half, and puts one at each end of each block. */
    private List<Integer> mixedPlacements(int size) {
        int blocks = Integer.highestOneBit(cardGigabytes / size) / 2;
        if (blocks == 0) {
            return List.of(0);
        }
        // The only 48 GB model is an Ada, which has half as many places for 1 GB as the rule gives.
        int block = cardGigabytes == 48 && size == 1 ? 6 : cardGigabytes / blocks;
        return IntStream.range(0, cardGigabytes / block)
                .flatMap(i -> IntStream.of(i * block, (i + 1) * block - size))
                .boxed()
                .toList();
    }
}
