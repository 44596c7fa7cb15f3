package io.harvesterhci.vgpu.lab.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost.DriverState;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A host with one card and a ready driver, and short ways to drive it. */
final class Bench {
    static final String CARD = "0000:08:00.0";
    static final String DEVICE = "bus/pci/devices/" + CARD + "/";
    static final String VF0 = "0000:08:00.4";

    final List<String> journal = new ArrayList<>();
    NvidiaHost host;

    Bench(String model, Quirk... quirks) {
        host = new NvidiaHost(List.of(model), journal::add);
        Stream.of(quirks).forEach(quirk -> host.setQuirk(quirk, true));
        host.setDriver(DriverState.READY);
    }

    Bench withVfs() {
        assertThat(script("-e").exitCode()).isZero();
        return this;
    }

    Bench inMigMode() {
        assertThat(smi("-mig 1").exitCode()).isZero();
        return withVfs();
    }

    void reboot() {
        host = host.reboot();
        host.setDriver(DriverState.READY);
    }

    Reply script(String option) {
        return new SriovManage(host, time -> {}).run(List.of(option, CARD));
    }

    Reply smi(String arguments) {
        return new NvidiaSmi(host).run(List.of((arguments + " -i " + CARD).split(" ", -1)));
    }

    /** The values of a key in nvidia-smi's output, in their order. */
    List<String> values(String arguments, String key) {
        return smi(arguments)
                .output()
                .lines()
                .map(line -> line.split(" : ", 2))
                .filter(parts -> parts[0].strip().equals(key))
                .map(parts -> parts[1])
                .toList();
    }

    Sysfs sysfs() {
        return new Sysfs(host);
    }

    String read(int vf, String file) throws Errno {
        return sysfs().read(DEVICE + "virtfn" + vf + "/" + file);
    }

    void setType(int vf, int type) throws Errno {
        sysfs().write(DEVICE + "virtfn" + vf + "/nvidia/current_vgpu_type", type + "\n");
    }

    /** The parent is a path from the card, such as {@code virtfn0/}. */
    String createMdev(String parent, int type) throws Errno {
        String id = UUID.randomUUID().toString();
        sysfs().write(DEVICE + parent + "mdev_supported_types/nvidia-" + type + "/create", id);
        return id;
    }

    List<String> violations() {
        return journal.stream()
                .filter(line -> line.startsWith(NvidiaHost.VIOLATION))
                .toList();
    }
}
