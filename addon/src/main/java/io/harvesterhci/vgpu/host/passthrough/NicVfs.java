package io.harvesterhci.vgpu.host.passthrough;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.harvesterhci.vgpu.core.device.PciAddress;
import io.harvesterhci.vgpu.core.passthrough.state.PciFunction;
import io.harvesterhci.vgpu.core.passthrough.state.VfSetting;
import io.harvesterhci.vgpu.host.fs.HostFiles;
import io.harvesterhci.vgpu.host.fs.SysfsDirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a NIC's virtual functions, and reads and sets what the NIC keeps for each. */
public final class NicVfs {
    private static final Logger LOG = LoggerFactory.getLogger(NicVfs.class);
    private static final ObjectMapper JSON = new ObjectMapper();

    /** The kernel's NET_ADDR_RANDOM. */
    private static final int RANDOM_ADDRESS = 1;

    private final HostFiles files;
    private final HostTools tools;

    NicVfs(HostFiles files, HostTools tools) {
        this.files = files;
        this.tools = tools;
    }

    public void setCount(PciAddress address, long count) throws IOException {
        SysfsDirectory nic = SysfsDirectory.pci(files, address);
        nic.write("sriov_numvfs", Long.toString(count));
        int actual = nic.virtualFunctions(nic.list()).size();
        if (actual != count) {
            throw new IOException("the driver took the request, but the NIC has " + actual);
        }
        LOG.info("NIC {} now has {} virtual functions", address, count);
    }

    /** By index. An InfiniBand port has no MAC addresses, and some drivers know no trust. */
    public Map<Integer, VfSetting> settingsOf(String interfaceName) throws IOException {
        Map<Integer, VfSetting> settings = new HashMap<>();
        JsonNode link = JSON.readTree(tools.ip(List.of("-json", "link", "show", "dev", interfaceName)));
        for (JsonNode vf : link.path(0).path("vfinfo_list")) {
            String mac = vf.path("address").asText();
            settings.put(
                    vf.path("vf").asInt(),
                    new VfSetting(
                            VfSetting.isMac(mac) ? mac : null,
                            vf.has("trust") ? vf.get("trust").asBoolean() : null));
        }
        return settings;
    }

    public void apply(String interfaceName, int index, VfSetting setting) throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of("link", "set", "dev", interfaceName, "vf", Integer.toString(index)));
        if (setting.mac() != null) {
            arguments.addAll(List.of("mac", setting.mac()));
        }
        if (setting.trust() != null) {
            arguments.addAll(List.of("trust", setting.trust() ? "on" : "off"));
        }
        tools.ip(arguments);
        VfSetting actual = settingsOf(interfaceName).getOrDefault(index, VfSetting.NONE);
        if (!setting.unmetBy(actual).equals(VfSetting.NONE)) {
            throw new IOException("the driver took the request, but does not show the setting");
        }
        LOG.info("Set VF {} of {}: {}", index, interfaceName, setting);
    }

    /** Whether the host's driver for a VF has made up this address, which the NIC then shows as if it had been set. */
    public boolean isMadeUp(String mac, PciFunction vf) {
        return vf.interfaces().stream().anyMatch(name -> {
            SysfsDirectory link = SysfsDirectory.pci(files, vf.address()).child("net/" + name);
            try {
                return link.requireNumber("addr_assign_type") == RANDOM_ADDRESS
                        && link.require("address").equals(mac);
            } catch (IOException e) {
                // udev is renaming the interface of a new VF. A later pass can tell.
                return true;
            }
        });
    }
}
