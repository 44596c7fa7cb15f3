package io.harvesterhci.vgpu.host.passthrough;

import io.harvesterhci.vgpu.core.passthrough.state.UsbDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Lets a VM's QEMU, which is not root, open a USB device. */
@FunctionalInterface
public interface UsbFileOwner {
    void giveToQemu(UsbDevice device) throws IOException;

    /** A launcher's copy of the file gets its owner from the node's. */
    static UsbFileOwner under(Path hostRoot) {
        int qemu = 107;
        return device -> {
            Path file = hostRoot.resolve(device.devicePath().substring(1));
            Files.setAttribute(file, "unix:uid", qemu, LinkOption.NOFOLLOW_LINKS);
            Files.setAttribute(file, "unix:gid", qemu, LinkOption.NOFOLLOW_LINKS);
        };
    }
}
