package io.harvesterhci.vgpu.cli.device;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.passthrough.SRIOVNetworkDevice;
import io.harvesterhci.vgpu.cluster.doctor.device.ClusterDevices;
import io.harvesterhci.vgpu.cluster.doctor.device.HostDevice;
import io.harvesterhci.vgpu.core.common.Text;
import io.harvesterhci.vgpu.core.passthrough.state.VfSetting;
import io.harvesterhci.vgpu.kube.convert.VfSettingsJson;
import io.harvesterhci.vgpu.kube.object.Metadata;
import io.harvesterhci.vgpu.kube.object.Patches;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/** Plans how many virtual functions a NIC has, and the MAC address and trust of one. */
public record VfEdits(ClusterDevices devices) {
    /** What PCI Express allows. The agent knows the NIC's own limit. */
    private static final int MOST_VFS = 65_535;

    /** What is absent stays as it is. */
    public record Setting(int vf, VfSetting wishes) {}

    public DeviceEdit plan(HostDevice device, long count, Optional<Setting> setting) throws IOException {
        SRIOVNetworkDevice nic = device.objects()
                .nic()
                .orElseThrow(() -> new IOException(device.name() + " has no object yet; try again"));
        if (count < 0 || count > MOST_VFS) {
            throw new IOException("a NIC cannot have " + count + " VFs");
        }
        DeviceEdit edit = new DeviceEdit();
        edit.checkNodeOf(device, devices);
        if (count != device.objects().vfs().size()) {
            checkRecut(device, count, edit);
        }
        ObjectNode patch = Patches.empty();
        patch.putObject("spec").put("numVFs", count);
        if (Metadata.annotation(nic, Keys.SUSPENDED_GENERATION_ANNOTATION).isPresent()) {
            Patches.annotations(patch).putNull(Keys.SUSPENDED_GENERATION_ANNOTATION);
        }
        if (setting.isPresent()) {
            checkSetting(device, count, setting.get());
            Patches.annotations(patch).put(Keys.VF_SETTINGS_ANNOTATION, settingsWith(nic, setting.get()));
            edit.note("VF " + setting.get().vf()
                    + " gets its settings as soon as it is idle, and again after each reboot.");
        }
        edit.write(DeviceWrite.patch(nic, patch));
        edit.await(DeviceGoal.of(
                device,
                now -> now.filter(found -> found.finding().isEmpty())
                        .map(found -> found.objects().vfs())
                        .filter(vfs -> vfs.size() == count)
                        .map(vfs -> vfs.isEmpty() ? "It has no VFs." : "Its VFs are " + Text.some(vfs) + ".")));
        return edit;
    }

    private void checkRecut(HostDevice nic, long count, DeviceEdit edit) throws IOException {
        List<String> vfs = nic.objects().vfs();
        List<String> taken = devices.on(nic.node())
                .filter(vf -> vfs.contains(vf.name())
                        && (vf.isClaimed() || vf.usedBy().isPresent()))
                .map(vf -> vf.name()
                        + vf.usedBy().map(holder -> " (held by " + holder + ")").orElse(""))
                .toList();
        if (!taken.isEmpty()) {
            throw new IOException(
                    "a new count removes all VFs of " + nic.name() + ", so release these first: " + Text.some(taken));
        }
        if (!vfs.isEmpty() && count > 0 && !nic.isOurs()) {
            throw new IOException("pcidevices-controller has node " + nic.node()
                    + ", and cannot go from one count to another; set 0 first");
        }
        if (!vfs.isEmpty()) {
            edit.note("Its " + vfs.size() + " VFs are removed"
                    + (count == 0 ? "." : ", and " + count + " are made anew."));
        }
    }

    private static void checkSetting(HostDevice nic, long count, Setting setting) throws IOException {
        if (!nic.isOurs()) {
            throw new IOException("pcidevices-controller has node " + nic.node()
                    + ", and keeps no VF's settings; take the node over first");
        }
        if (setting.vf() < 0 || setting.vf() >= count) {
            throw new IOException("there is no VF " + setting.vf() + " among " + count + "; the first is 0");
        }
    }

    private static String settingsWith(SRIOVNetworkDevice nic, Setting setting) throws IOException {
        try {
            SortedMap<Integer, VfSetting> settings = VfSettingsJson.parse(
                    Metadata.annotation(nic, Keys.VF_SETTINGS_ANNOTATION).orElse("{}"));
            settings.merge(setting.vf(), setting.wishes(), (old, wishes) -> wishes.orElse(old));
            return VfSettingsJson.text(settings);
        } catch (IllegalArgumentException e) {
            throw new IOException(
                    "correct or remove the annotation " + Keys.VF_SETTINGS_ANNOTATION + " of " + Metadata.nameOf(nic)
                            + " first: " + e.getMessage(),
                    e);
        }
    }
}
