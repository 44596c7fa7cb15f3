package io.harvesterhci.vgpu.host.ids;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceNamesTest {
    private static final DeviceNames NAMES = new DeviceNames();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Advanced Micro Devices, Inc. [AMD/ATI] | R481 [Radeon X850 XT AGP] | amd.com/R481_RADEON_X850_XT_AGP
            Mellanox Technologies | MT27700 Family [ConnectX-4 Virtual Function] | \
            mellanox.com/MT27700_FAMILY_CONNECTX4_VIRTUAL_FUNCTION
            Broadcom Inc. and subsidiaries | NetXtreme II BCM57810 10 Gigabit Ethernet Virtual Function | \
            broadcom.com/NETXTREME_II_BCM57810_10_GIGABIT_ETHERNET_VF
            Hewlett-Packard Company | ' USB 3.0 a/b  c - d +' | hewlettpackard.com/USB_3_0_A_B_C__D
            Intel | 123456789012345678901234567890123456789012345678901 | \
            intel.com/123456789012345678901234567890123456789012345678901
            Intel | 1234567890123456789012345678901234567890123456789012 | intel.com/10fb
            Intel | / a | intel.com/A
            Intel | ??? | intel.com/10fb
            Intel |     | intel.com/10fb
                  |     | unknown.com/10fb
            """)
    void resourceNamesFollowThoseOfPcidevices(String vendor, String product, String name) {
        assertThat(PciResourceName.of(vendor, product, "10fb")).isEqualTo(name);
    }

    @Test
    void theKubeletAcceptsTheNameOfEveryListedDevice() throws IOException {
        Pattern accepted = Pattern.compile("(?!requests\\.)[a-z0-9]{1,63}\\.com/\\p{Alnum}(\\w{0,61}\\p{Alnum})?");
        List<String> names = new ArrayList<>();
        try (InputStream list = new GZIPInputStream(DeviceNames.class.getResourceAsStream("/ids/pci.ids.gz"))) {
            String vendor = "";
            for (String line : new String(list.readAllBytes(), UTF_8).split("\nC 00", 2)[0].split("\n", -1)) {
                if (line.startsWith("\t") && !line.startsWith("\t\t")) {
                    names.add(PciResourceName.of(vendor, line.substring(7), line.substring(1, 5)));
                } else if (!line.isEmpty() && Character.isLetterOrDigit(line.charAt(0))) {
                    vendor = line.substring(6);
                }
            }
        }

        assertThat(names).hasSizeGreaterThan(15_000).allMatch(accepted.asMatchPredicate());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10de | 25b6 | 0302 | nvidia.com/GA107GL_A2___A16 | 3D controller: NVIDIA Corporation GA107GL [A2 / A16]
            10de | fffe | 03fe | nvidia.com/fffe             | Display controller: NVIDIA Corporation Device fffe
            0002 | 25b6 | 7700 | unknown.com/25b6            | Class 7700: Vendor 0002 Device 25b6
            """)
    void aFunctionIsNamedAsFarAsTheListKnowsIt(
            String vendor, String device, String classId, String resource, String description) {
        PciFunction function = new PciFunction(
                new PciAddress(0, 1, 0, 0), vendor, device, classId, 1, 0, null, "", null, List.of(), 0, List.of());

        assertThat(NAMES.describe(function)).isEqualTo(description);
        assertThat(NAMES.resourceName(function)).isEqualTo(resource);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0781 | 5567 | Stick | 8  | Mass Storage   | Cruzer Blade (SanDisk Corp.) [Stick]
            0781 | fffe |       | 3  | HID            | Unknown (SanDisk Corp.)
            fffd | 5567 |       | 32 | Unknown (0x20) | Unknown fffd:5567
            """)
    void soIsAUsbDevice(String vendor, String product, String own, int classCode, String type, String description) {
        UsbDevice device = new UsbDevice(vendor, product, 1, 2, null, "", null, own, classCode);

        assertThat(NAMES.describe(device)).isEqualTo(description);
        assertThat(NAMES.classOf(device)).isEqualTo(type);
    }
}
