package io.harvesterhci.vgpu.lab.faults;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Promises 1 and 2, from one simulator's record of all that was done to its devices. */
public final class JournalCheck {
    /** What takes a device from a VM that the add-on cannot have done. The driver's pod runs the last as it stops. */
    private static final Pattern BY_A_FAULT =
            Pattern.compile(".* by (an outsider|the card left the bus|the driver stopped|sriov-manage -d ALL)");

    private final String node;

    /** The ids that a write has removed or unbound, and that have not been made or bound again. */
    private final Set<String> removed = new HashSet<>();

    /** The functions whose override has been cleared. Only the add-on does that, as it begins to release one. */
    private final Set<String> releasing = new HashSet<>();

    JournalCheck(String node) {
        this.node = node;
    }

    /** Takes the next line, and the test of whether a fault that is under way accounts for it. */
    void read(String line, Predicate<String> excused) {
        String[] words = line.split(" ", -1);
        switch (words[0]) {
            case "boot" -> removed.clear();
            case "create" -> removed.remove(words[2]);
            case "remove" -> {
                if (!excused.test(line)) {
                    removed.add(words[1]);
                }
            }
            case "override" -> {
                if (words[2].equals("none")) {
                    releasing.add(words[1]);
                } else {
                    releasing.remove(words[1]);
                }
            }
            case "unbind" -> {
                if (words[2].equals("vfio-pci") && releasing.remove(words[1])) {
                    removed.add(words[1]);
                }
            }
            case "bind" -> {
                if (words[2].equals("vfio-pci")) {
                    removed.remove(words[1]);
                }
            }
            case "new_id" -> throw new Broken(1, node + ": vfio-pci may now take any function of a model: " + line);
            case "missed" -> {
                if (removed.contains(words[1])) {
                    throw new Broken(
                            1, node + ": the kubelet gave " + words[1] + " to " + words[2] + ", and it was removed");
                }
            }
            case "VIOLATION:" -> {
                if (!BY_A_FAULT.matcher(line).matches() && !excused.test(line)) {
                    throw new Broken(line.contains(" was given ") ? 2 : 1, node + ": " + line);
                }
            }
            default -> {}
        }
    }

    /**
     * Whether a write to sysfs ended the last vGPU with this id that has gone, and not a fault. An id comes back with
     * each vGPU of its slot.
     */
    public static boolean wasLastLostToAWrite(List<String> journal, String id) {
        boolean written = false;
        String bus = null;
        for (String line : journal) {
            String[] words = line.split(" ", -1);
            if (words[0].equals("create") && words[2].equals(id)) {
                bus = words[1].substring(0, words[1].lastIndexOf(':'));
            } else if (line.equals("remove " + id)) {
                written = true;
                bus = null;
            } else if (bus != null
                    && (line.startsWith("unplug " + bus)
                            || Set.of("boot", "driver STOPPED", "outsider removed " + id)
                                    .contains(line)
                            || line.startsWith("sriov-manage -d " + bus))) {
                written = false;
                bus = null;
            }
        }
        return written;
    }
}
