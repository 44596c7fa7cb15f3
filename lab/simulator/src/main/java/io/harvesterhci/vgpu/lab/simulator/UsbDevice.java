package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.regex.Pattern;

/** One plugging of a USB device, on the node's only bus. Each has one interface. */
final class UsbDevice extends Openable {
    /** A port such as {@code 1-2}, or the bus and device numbers as KubeVirt gets them, such as {@code 1:3}. */
    static final Pattern ID = Pattern.compile("[0-9]+[-:][0-9]+");

    private static final int MAJOR = 189;

    enum Model {
        ROOT_HUB("1d6b", "0002", "09", "hub", "xHCI Host Controller"),
        KEY("064f", "2af9", "03", "usbhid", "CodeMeter-Stick"),
        MOUSE("046d", "c077", "03", "usbhid", "USB Optical Mouse");

        private final String vendor;
        private final String product;
        private final String interfaceClass;
        private final String driver;
        private final String text;

        Model(String vendor, String product, String interfaceClass, String driver, String text) {
            this.vendor = vendor;
            this.product = product;
            this.interfaceClass = interfaceClass;
            this.driver = driver;
            this.text = text;
        }
    }

    final String port;

    /** Empty if it has none. */
    final String serial;

    private final Model model;
    private final String path;
    private final int number;

    UsbDevice(Model model, String parent, String port, String serial, int number) {
        this.model = model;
        this.path = parent + "/" + port;
        this.port = port;
        this.serial = serial;
        this.number = number;
    }

    @Override
    String id() {
        return "1:" + number;
    }

    @Override
    String node(Machine machine) {
        return "/dev/" + nodeName();
    }

    String path() {
        return path;
    }

    String interfacePath() {
        return path + "/" + interfaceName();
    }

    void announceArrival(Machine machine) {
        machine.uevents.post("add", path, "usb", properties());
        machine.uevents.post("change", path, "usb", properties());
        machine.uevents.post("add", interfacePath(), "usb", interfaceProperties());
        machine.uevents.post("bind", interfacePath(), "usb", interfaceProperties());
        machine.uevents.post("bind", path, "usb", properties());
    }

    void announceDeparture(Machine machine) {
        machine.uevents.post("unbind", interfacePath(), "usb", interfaceProperties());
        machine.uevents.post("remove", interfacePath(), "usb", interfaceProperties());
        machine.uevents.post("unbind", path, "usb", properties());
        machine.uevents.post("remove", path, "usb", properties());
    }

    void fill(Directory directory) {
        directory.text("idVendor", model.vendor);
        directory.text("idProduct", model.product);
        directory.text("product", model.text);
        directory.text("bDeviceClass", deviceClass());
        directory.text("bConfigurationValue", 1);
        directory.text("bNumInterfaces", " 1");
        directory.text("busnum", 1);
        directory.text("devnum", number);
        directory.text("devpath", devicePath());
        directory.text("dev", MAJOR + ":" + (number - 1));
        directory.text("speed", 480);
        directory.text("uevent", String.join("\n", properties()));
        directory.link("subsystem", "bus/usb");
        directory.link("driver", "bus/usb/drivers/usb");
        if (!serial.isEmpty()) {
            directory.text("serial", serial);
        }
        directory.directory(interfaceName(), face -> {
            face.text("bInterfaceClass", model.interfaceClass);
            face.text("bInterfaceNumber", "00");
            face.text("uevent", String.join("\n", interfaceProperties()));
            face.link("subsystem", "bus/usb");
            // QEMU takes the interface from the host's driver.
            face.link("driver", "bus/usb/drivers/" + (holder == null ? model.driver : "usbfs"));
        });
    }

    private String deviceClass() {
        return model == Model.ROOT_HUB ? "09" : "00";
    }

    private String devicePath() {
        return model == Model.ROOT_HUB ? "0" : port.substring("1-".length());
    }

    private String interfaceName() {
        return "1-" + devicePath() + ":1.0";
    }

    private String nodeName() {
        return "bus/usb/001/%03d".formatted(number);
    }

    private List<String> properties() {
        return List.of(
                "MAJOR=" + MAJOR,
                "MINOR=" + (number - 1),
                "DEVNAME=" + nodeName(),
                "DEVTYPE=usb_device",
                product(),
                "BUSNUM=001",
                "DEVNUM=%03d".formatted(number));
    }

    private List<String> interfaceProperties() {
        return List.of("DEVTYPE=usb_interface", product());
    }

    private String product() {
        return "PRODUCT=%x/%x/100".formatted(Integer.parseInt(model.vendor, 16), Integer.parseInt(model.product, 16));
    }
}
