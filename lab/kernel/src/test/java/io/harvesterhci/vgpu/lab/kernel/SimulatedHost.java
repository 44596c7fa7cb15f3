package io.harvesterhci.vgpu.lab.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.harvesterhci.vgpu.lab.simulator.Fault;
import io.harvesterhci.vgpu.lab.simulator.HostDevices;
import io.harvesterhci.vgpu.lab.simulator.HostPrograms;
import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import io.harvesterhci.vgpu.lab.simulator.Reply;
import io.harvesterhci.vgpu.lab.simulator.SriovManage;
import io.harvesterhci.vgpu.lab.simulator.Sysfs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

final class SimulatedHost implements Host {
    private final NvidiaHost host = new NvidiaHost(
            List.of("a2-small", "t4", "l40s-small", "x520", "nvme", "nvme", "radeon", "usb-key"), line -> {});
    private final Sysfs sysfs = new Sysfs(host);
    private final List<String> uevents = new CopyOnWriteArrayList<>();
    private int vms;

    SimulatedHost() {
        host.setDriver(NvidiaHost.DriverState.READY);
        // Like the guest's stand-in for QEMU.
        host.setFault(Fault.VMS_KEEP_VGPUS, true);
        host.onUevent(datagram -> uevents.add(datagram.substring(0, datagram.indexOf('\0'))));
    }

    @Override
    public String addressOf(Model model) {
        return "0000:%d8:00.0".formatted(model.ordinal());
    }

    @Override
    public String addressOf(Part part) {
        return switch (part) {
            case NIC -> "0000:05:00.0";
            case DRIVE -> "0000:06:00.0";
            case TWIN -> "0000:16:00.0";
            case FIRST_OF_GROUP -> "0000:07:00.0";
            case SECOND_OF_GROUP -> "0000:07:00.1";
        };
    }

    @Override
    public List<String> list(String directory) throws IOException {
        return sysfs.list(directory);
    }

    @Override
    public String read(String file) throws IOException {
        return sysfs.read(file).strip();
    }

    @Override
    public String linkName(String link) throws IOException {
        return Path.of(sysfs.readLink(link)).getFileName().toString();
    }

    @Override
    public void write(String file, String text) throws IOException {
        sysfs.write(file, text);
    }

    @Override
    public BooleanSupplier beginWrite(String file, String text) {
        return begin(() -> {
            write(file, text);
            return null;
        });
    }

    @Override
    public BooleanSupplier beginRead(String file) {
        return begin(() -> read(file));
    }

    @Override
    public void switchVfs(Model model, boolean on) {
        assertThat(new SriovManage(host, time -> {})
                        .run(List.of(on ? "-e" : "-d", addressOf(model)))
                        .exitCode())
                .isZero();
    }

    @Override
    public Runnable open(String deviceId) throws IOException {
        return host.open(deviceId, "vm" + vms++);
    }

    @Override
    public void stallCreation(boolean on) {
        host.setFault(Fault.CREATE_STALLS, on);
    }

    @Override
    public void modprobe(String module) throws IOException {
        run("modprobe " + module);
    }

    @Override
    public String ip(String arguments) throws IOException {
        return run("nsenter --net=/proc/1/ns/net ip " + arguments);
    }

    /** A simulated NIC is always up. */
    @Override
    public void bringUp(String interfaceName) {}

    @Override
    public void replugUsb(String port, String newPort) {
        new HostDevices(host).replugUsb(port, newPort);
    }

    @Override
    public Stream<String> uevents() {
        return uevents.stream();
    }

    private String run(String command) throws IOException {
        Reply reply = new HostPrograms(host).run(List.of(command.split(" ")));
        if (reply.exitCode() != 0) {
            throw new IOException(reply.output().strip());
        }
        return reply.output();
    }

    private static BooleanSupplier begin(Callable<String> call) {
        FutureTask<String> task = new FutureTask<>(call);
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return task::isDone;
    }
}
