package io.harvesterhci.vgpu.lab.kernel;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A machine with three GPUs and other devices, simulated or real. Paths are relative to {@code /sys}. */
interface Host {
    String PROBE = "bus/pci/drivers_probe";

    /** One for each of the driver's interfaces, with the id and name of its 4 GB type. */
    enum Model {
        A2("nvidia-746", "NVIDIA A2-4Q"),
        T4("nvidia-232", "GRID T4-4Q"),
        L40S("1150", "NVIDIA L40S-4Q");

        final String typeId;
        final String typeName;

        Model(String typeId, String typeName) {
            this.typeId = typeId;
            this.typeName = typeName;
        }

        /** The name of the guest's object for it. */
        String gpu() {
            return "guest-00000%d000".formatted(ordinal() + 1);
        }

        /** The same for its first slot. */
        String slot() {
            return this == T4 ? gpu() + "-00" : "guest-00000%d100".formatted(ordinal() + 1);
        }

        String resource() {
            return "nvidia.com/" + typeName.replace(' ', '_');
        }
    }

    /** Its other PCI functions. The twin has the drive's ids. */
    enum Part {
        NIC,
        DRIVE,
        TWIN,
        FIRST_OF_GROUP,
        SECOND_OF_GROUP
    }

    String addressOf(Model model);

    String addressOf(Part part);

    List<String> list(String directory) throws IOException;

    String read(String file) throws IOException;

    /** The last element of a link's target. */
    String linkName(String link) throws IOException;

    /** A failure's message ends with the C library's words for its errno. */
    void write(String file, String text) throws IOException;

    /** For a call that may block. The result says whether it has ended. */
    BooleanSupplier beginWrite(String file, String text);

    BooleanSupplier beginRead(String file);

    void switchVfs(Model model, boolean on);

    /** Opens a vGPU or a function as a new QEMU does. The result closes it. */
    Runnable open(String deviceId) throws IOException;

    /** While this is on, the driver keeps each new mdev waiting. */
    void stallCreation(boolean on);

    void modprobe(String module) throws IOException;

    /** Runs iproute2's, as an agent does. A failure's message is what it prints. */
    String ip(String arguments) throws IOException;

    /** A NIC's driver answers its VFs only while its interface is up. */
    void bringUp(String interfaceName) throws IOException;

    /** Moves the USB device, which is in port 1-1 at first. */
    void replugUsb(String port, String newPort) throws IOException;

    /** The uevents so far, each as {@code ACTION@PATH}. */
    Stream<String> uevents();

    /** The actions of those about one device. */
    default List<String> ueventsOf(String device) {
        return uevents()
                .filter(event -> event.endsWith("/" + device))
                .map(event -> event.substring(0, event.indexOf('@')))
                .toList();
    }

    /** An NVMe drive's block device. In a subsystem its controller has only a hidden one, such as nvme0c0n1. */
    default String diskOf(String address) throws IOException {
        String controllers = "bus/pci/devices/" + address + "/nvme/";
        return list(controllers + list(controllers).get(0)).stream()
                .filter(name -> name.matches("nvme[0-9c]+n1"))
                .map(name -> name.replaceFirst("c[0-9]+", ""))
                .findFirst()
                .orElseThrow();
    }

    /** What a NIC lists for each of its VFs: the MAC address and, after a space, whether it is trusted. */
    default List<String> vfSettingsOf(String interfaceName) throws IOException {
        return new ObjectMapper()
                .readTree(ip("-json link show dev " + interfaceName))
                .at("/0/vfinfo_list")
                .valueStream()
                .map(vf -> vf.path("address").asText() + " " + vf.path("trust"))
                .toList();
    }

    /** Has the kernel choose a function's driver anew, with this override or an empty one. */
    default void rebind(String address, String override) throws IOException {
        String function = "bus/pci/devices/" + address;
        write(function + "/driver_override", override + "\n");
        if (list(function).contains("driver")) {
            write(function + "/driver/unbind", address);
        }
        write(PROBE, address);
    }
}
