package io.harvesterhci.vgpu.host.devices;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A small host tree, laid out as the kernel does. Each function is behind a root port and in a group of its own. */
public final class FakeHost {
    public static final String ROOT_MOUNT = "1 0 0:20 / / rw - overlay overlay rw";

    private final Path root;
    private int groups;
    private int usbNumber = 1;

    public FakeHost(Path root) {
        this.root = root;
        mounts();
    }

    /** Returns its directory, as the methods for other devices do. */
    public String function(String address, String pciId, String classId, String driver) {
        String path = "sys/devices/pci0000:00/0000:00:" + address.substring(5, 7) + ".0/" + address;
        write(path + "/vendor", "0x" + pciId.substring(0, 4));
        write(path + "/device", "0x" + pciId.substring(5));
        write(path + "/class", "0x" + classId + "00");
        link(path + "/driver", "sys/bus/pci/drivers/" + driver);
        link(path + "/iommu_group", "sys/kernel/iommu_groups/" + groups++);
        link("sys/bus/pci/devices/" + address, path);
        return path;
    }

    public String virtualFunction(String parent, int index, String address) {
        String path = function(address, "8086:10ed", "0200", "ixgbevf");
        write(parent + "/sriov_totalvfs", "63");
        link(path + "/physfn", parent);
        link(parent + "/virtfn" + index, path);
        return path;
    }

    public String block(String parent, String name, String number) {
        String path = parent + "/" + name;
        write(path + "/uevent", "DEVNAME=" + name);
        link("sys/class/block/" + name, path);
        link("sys/dev/block/" + number, path);
        return path;
    }

    public String volume(String name, String number, String... parts) {
        String path = block("sys/devices/virtual/block", name, number);
        for (String part : parts) {
            link(path + "/slaves/" + part, "sys/class/block/" + part);
        }
        return path;
    }

    public String port(String device, String name) {
        String path = device + "/net/" + name;
        write(path + "/mtu", "1500");
        link("sys/class/net/" + name, path);
        return path;
    }

    /** A VLAN, or with {@code enslaves} a bond or a bridge. */
    public String over(String lower, String name, boolean enslaves) {
        String path = port("sys/devices/virtual", name);
        link(path + "/lower_" + Path.of(lower).getFileName(), lower);
        link(lower + "/upper_" + name, path);
        if (enslaves) {
            link(lower + "/master", path);
        }
        return path;
    }

    /** Its class is that of its interface. Plugging it in again gives it the next number. */
    public String usb(String hub, String name, String usbId, String classCode) {
        String path = hub + "/" + name;
        write(path + "/idVendor", usbId.substring(0, 4));
        write(path + "/idProduct", usbId.substring(5));
        write(path + "/busnum", name.substring(0, 1));
        write(path + "/devnum", String.valueOf(++usbNumber));
        write(path + "/bDeviceClass", "00");
        write(path + "/" + name + ":1.0/bInterfaceClass", classCode);
        link("sys/bus/usb/devices/" + name, path);
        link("sys/bus/usb/devices/" + name + ":1.0", path + "/" + name + ":1.0");
        return path;
    }

    public void mounts(String... lines) {
        write("proc/1/mountinfo", ROOT_MOUNT + "\n" + String.join("\n", lines));
    }

    public static String mount(String number, String point) {
        return "30 1 " + number + " / " + point + " rw,relatime shared:5 - ext4 /dev/root rw";
    }

    public void write(String file, String text) {
        try {
            Files.writeString(cleared(file), text + "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void link(String link, String target) {
        try {
            Path path = cleared(link);
            Files.createSymbolicLink(path, path.getParent().relativize(root.resolve(target)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void remove(String file) {
        try {
            cleared(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reading it then fails, as a file and as a link. */
    public void spoil(String file) {
        remove(file);
        write(file + "/entry", "");
    }

    private Path cleared(String file) throws IOException {
        Path path = root.resolve(file);
        Files.createDirectories(path.getParent());
        Files.deleteIfExists(path);
        return path;
    }
}
