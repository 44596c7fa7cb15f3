package io.harvesterhci.vgpu.lab.harvester.stock.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** The node's sysfs. */
public record Host(Path sysfs) {
    private static final int ANSWER_BYTES = 4096;

    public List<PciFunction> functions() {
        return SysfsEntry.list(sysfs.resolve("bus/pci/devices")).stream()
                .map(PciFunction::new)
                .toList();
    }

    public PciFunction function(String address) {
        return new PciFunction(sysfs.resolve("bus/pci/devices").resolve(address));
    }

    public SysfsEntry driver(String name) {
        return new SysfsEntry(sysfs.resolve("bus/pci/drivers").resolve(name));
    }

    public List<Nic> nics() {
        return entries("class/net")
                .filter(link -> link.has("device/vendor"))
                .map(link -> new Nic(link.name(), link.link("master"), function(link.link("device"))))
                .toList();
    }

    /** Hubs too, but no root hub. */
    public List<UsbDevice> usbDevices() {
        return entries("bus/usb/devices")
                .filter(entry -> !entry.name().startsWith("usb") && entry.has("idVendor"))
                .map(UsbDevice::of)
                .toList();
    }

    /** Loads a module that is missing. The lab's kernel is the simulator, so that is what is asked. */
    public void modprobe(String module) {
        if (Files.exists(sysfs.resolve("module").resolve(module.replace('-', '_')))) {
            return;
        }
        try (FileChannel control =
                FileChannel.open(sysfs.resolve("control"), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            control.write(StandardCharsets.UTF_8.encode("modprobe " + module + "\n"));
            String answer =
                    new String(Channels.newInputStream(control).readNBytes(ANSWER_BYTES), StandardCharsets.UTF_8);
            if (!answer.startsWith("0")) {
                throw new IllegalStateException("Cannot load " + module + ": " + answer.strip());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Stream<SysfsEntry> entries(String folder) {
        return SysfsEntry.list(sysfs.resolve(folder)).stream().map(SysfsEntry::new);
    }
}
