package io.harvesterhci.vgpu.model.pool;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The models by PCI id, so that a pool enables no card that it has no use for. Once a card lists its types, they hold.
 */
final class KnownModels {
    /** After NVIDIA's default layouts for vgpu-device-manager. Some ids stand for two models. */
    private static final String TABLE = """
            1db1=V100X 1db3=V100L 1db4=V100 1db5=V100DX 1db6=V100D 1df6=V100S 1e78=RTX6000P,RTX8000P 1eb8=T4
            20b0=A100X 20b2=A100DX 20b5=A100D 20b7=A30 20b8=A100D 20b9=A30 20f1=A100 20f3=A800DX 20f5=A800D
            20f6=A800 20fd=A800D 2230=RTXA6000 2231=RTXA5000 2233=RTXA5500 2235=A40 2236=A10 2321=H100L 2322=H800
            2324=H800XM 2329=H20 232c=H20X 2330=H100XM 2331=H100 2335=H200X 2336=H100XM 2337=H100XS 2339=H100XL
            233a=H800L 233b=H200 2342=GH200 2348=GH200L 25b6=A16,A2 25b6:10de:157e=A2 26b1=RTX6000-Ada
            26b2=RTX5000-Ada 26b3=RTX5880-Ada 26b5=L40 26b9=L40S 26ba=L20 27b6=L2 27b8=L4 2901=B200X 2941=GB200
            2bb5=DC 2bb9=6000D 2c3a=DC 3182=B300X
            """;

    private static final Map<String, List<String>> BY_ID = Pattern.compile("\\s+")
            .splitAsStream(TABLE.strip())
            .map(entry -> entry.split("=", -1))
            .collect(toMap(entry -> "10de:" + entry[0], entry -> List.of(entry[1].split(",", -1))));

    private KnownModels() {}

    static List<String> of(@Nullable String pciId, @Nullable String subsystemId) {
        return BY_ID.getOrDefault(pciId + ":" + subsystemId, BY_ID.getOrDefault(String.valueOf(pciId), List.of()));
    }
}
