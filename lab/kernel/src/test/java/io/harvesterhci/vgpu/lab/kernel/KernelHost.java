package io.harvesterhci.vgpu.lab.kernel;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

record KernelHost(Guest guest) implements Host {
    @Override
    public String addressOf(Model model) {
        return "0000:%02d:00.0".formatted(model.ordinal() + 1);
    }

    @Override
    public String addressOf(Part part) {
        return switch (part) {
            case NIC -> "0000:04:00.0";
            case DRIVE -> "0000:05:00.0";
            case TWIN, FIRST_OF_GROUP -> "0000:07:00.0";
            case SECOND_OF_GROUP -> "0000:07:00.1";
        };
    }

    @Override
    public List<String> list(String directory) throws IOException {
        return guest.attempt("ls /sys/" + directory + "/ >/tmp/names && cat /tmp/names")
                .lines()
                .toList();
    }

    @Override
    public String read(String file) throws IOException {
        return guest.attempt("cat /sys/" + file);
    }

    @Override
    public String linkName(String link) throws IOException {
        return Path.of(guest.attempt("readlink /sys/" + link)).getFileName().toString();
    }

    @Override
    public void write(String file, String text) throws IOException {
        guest.attempt(writing(file, text));
    }

    @Override
    public BooleanSupplier beginWrite(String file, String text) {
        return begin(writing(file, text));
    }

    @Override
    public BooleanSupplier beginRead(String file) {
        return begin("cat /sys/" + file);
    }

    @Override
    public void switchVfs(Model model, boolean on) {
        guest.run("sriov-manage " + (on ? "-e " : "-d ") + addressOf(model));
    }

    @Override
    public Runnable open(String deviceId) throws IOException {
        String group = linkName("bus/*/devices/" + deviceId + "/iommu_group");
        return guest.open("/dev/vfio/" + group, deviceId)::close;
    }

    @Override
    public void stallCreation(boolean on) {
        guest.run(writing("module/nvidia_vgpu_vfio/parameters/creation_stalls", on ? "1" : "0"));
    }

    @Override
    public void modprobe(String module) throws IOException {
        guest.attempt("modprobe " + module);
    }

    @Override
    public String ip(String arguments) throws IOException {
        // By its name alone, the shell would run BusyBox's.
        return guest.attempt("/usr/bin/nsenter --net=/proc/1/ns/net ip " + arguments);
    }

    @Override
    public void bringUp(String interfaceName) throws IOException {
        ip("link set " + interfaceName + " up");
    }

    @Override
    public void replugUsb(String port, String newPort) throws IOException {
        guest.tellMonitor("device_del key");
        guest.run("while [ -e /sys/bus/usb/devices/%s ]; do usleep 20000; done".formatted(port));
        guest.tellMonitor("device_add usb-ccid,id=key,serial=KEY0001,port=" + newPort.substring("1-".length()));
    }

    @Override
    public Stream<String> uevents() {
        return guest.run("cat /run/uevents").lines();
    }

    private static String writing(String file, String text) {
        return "echo -ne '%s' >/sys/%s".formatted(text.replace("\n", "\\n"), file);
    }

    private BooleanSupplier begin(String command) {
        String mark = "/tmp/" + UUID.randomUUID();
        guest.run("{ %s; touch %s; } >/dev/null 2>&1 &".formatted(command, mark));
        return () -> !guest.run("find /tmp -path " + mark).isEmpty();
    }
}
