package io.harvesterhci.vgpu.view;

import io.harvesterhci.vgpu.api.VGPUNode.GpuEntry;
import io.harvesterhci.vgpu.model.Reclaimed;
import io.harvesterhci.vgpu.model.VgpuType;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Framebuffer sizes. */
public final class Sizes {
    static final int MIB_PER_GIB = 1024;

    private Sizes() {}

    /** By the driver's word, or else by the type's name. */
    public static @Nullable Integer mibOf(String type, Stream<GpuEntry> cards) {
        String name = Reclaimed.regular(type);
        return cards.flatMap(gpu -> Stream.ofNullable(gpu.geometry()))
                .flatMap(geometry -> geometry.types().stream())
                .filter(known -> known.name().equals(name))
                .flatMap(known -> Stream.ofNullable(known.framebufferMib()))
                .findFirst()
                .or(VgpuType.named("", name)::sizeMib)
                .orElse(null);
    }

    /** Such as {@code 4 GiB}, and rounded as the types' names are. */
    public static String inWords(@Nullable Integer mib) {
        if (mib == null) {
            return "unknown size";
        }
        return mib <= MIB_PER_GIB / 2 && mib > 0 ? mib + " MiB" : Math.round((float) mib / MIB_PER_GIB) + " GiB";
    }
}
