package io.harvesterhci.vgpu.host.passthrough;

import io.harvesterhci.vgpu.host.command.Shell;
import io.harvesterhci.vgpu.host.devices.DeviceHost;
import io.harvesterhci.vgpu.host.fs.HostFiles;

/** All that passthrough reads and changes on a node. */
public record PassthroughHost(DeviceHost devices, VfioBinder binder, NicVfs nics, UsbFileOwner usbFiles) {
    /** One pass makes the writes of all devices, so those to {@code limitedFiles} must not wait for long. */
    public static PassthroughHost of(HostFiles files, HostFiles limitedFiles, Shell shell, UsbFileOwner usbFiles) {
        HostTools tools = new HostTools(shell);
        return new PassthroughHost(
                new DeviceHost(files), new VfioBinder(limitedFiles, tools), new NicVfs(limitedFiles, tools), usbFiles);
    }
}
