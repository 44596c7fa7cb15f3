package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.Set;

/** The node's own {@code modprobe}, {@code nsenter} and {@code ip}, as far as passthrough goes. */
public final class HostPrograms {

    private static final String HOST_NETWORK = "--net=/proc/1/ns/net";

    private final NvidiaHost host;
    private final Machine machine;

    public HostPrograms(NvidiaHost host) {
        this.host = host;
        this.machine = host.machine;
    }

    /** Takes the program's name and then its arguments. */
    public Reply run(List<String> command) {
        List<String> arguments = command.subList(1, command.size());
        synchronized (host) {
            return switch (command.get(0)) {
                case "modprobe" -> modprobe(String.join(" ", arguments));
                case "nsenter" ->
                    arguments.size() > 1 && arguments.get(0).equals(HOST_NETWORK)
                            ? run(arguments.subList(1, arguments.size()))
                            : new Reply(1, "Usage: nsenter " + HOST_NETWORK + " PROGRAM ARGUMENT...\n");
                case "ip" -> new IpLink(machine).run(String.join(" ", arguments));
                default -> new Reply(127, command.get(0) + ": No such file or directory\n");
            };
        }
    }

    private Reply modprobe(String module) {
        String name = module.replace('-', '_');
        if (!Set.of("vfio_pci", "vfio_iommu_type1").contains(name) || machine.strikes(Fault.MODPROBE_FAILS)) {
            return new Reply(1, "modprobe: FATAL: Module " + module + " not found in directory /lib/modules/6.12.0\n");
        }
        if (name.equals("vfio_pci")) {
            machine.drivers.load(PciDrivers.VFIO);
        } else if (machine.faults.remove(Fault.NO_VFIO_MODULES)) {
            machine.changed("modprobe " + name);
        }
        return Reply.OK;
    }
}
