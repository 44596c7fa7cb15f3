package io.harvesterhci.vgpu.core.passthrough.state;

import io.harvesterhci.vgpu.core.common.Text;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a NIC keeps for one of its virtual functions, and forgets when it makes them anew. Null is no wish. */
public record VfSetting(@Nullable String mac, @Nullable Boolean trust) {
    public static final VfSetting NONE = new VfSetting(null, null);

    /** What the kernel shows for a VF that has been given none. */
    public static final String NO_MAC = "00:00:00:00:00:00";

    private static final Pattern UNICAST = Pattern.compile("[0-9a-f][02468ace](:[0-9a-f]{2}){5}");

    public VfSetting {
        mac = mac == null ? null : mac.toLowerCase(Locale.ROOT);
        if (mac != null && !isMac(mac)) {
            throw new IllegalArgumentException(
                    '"' + Text.line(mac) + "\" is no unicast MAC address, such as 02:00:00:00:00:01");
        }
    }

    /** Whether it is a unicast address, as the kernel prints one. */
    public static boolean isMac(String text) {
        return UNICAST.matcher(text).matches();
    }

    /** These wishes, and where there is none, the other's. */
    public VfSetting orElse(VfSetting other) {
        return new VfSetting(mac == null ? other.mac : mac, trust == null ? other.trust : trust);
    }

    /** The wishes that a VF does not meet.  */
    public VfSetting unmetBy(VfSetting actual) {
        return new VfSetting(
                Objects.equals(mac, actual.mac) ? null : mac, Objects.equals(trust, actual.trust) ? null : trust);
    }
}
