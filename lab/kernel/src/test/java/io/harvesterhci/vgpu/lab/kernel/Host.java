package io.harvesterhci.vgpu.lab.kernel;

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
