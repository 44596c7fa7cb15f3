package io.harvesterhci.vgpu.lab.faults;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A node as its simulator and its kubelet show it.
 *
 * @param advertised by resource name: the ids that the kubelet has as healthy
 */
public record Host(String node, List<Card> cards, Devices devices, Map<String, Set<String>> advertised) {
    static final String RECLAIMED = "-reclaimed";

    /**
     * A GPU.
     *
     * @param vfs -1 if its vGPUs sit on the card itself
     * @param mode {@code equal}, {@code mixed} or {@code mig}
     * @param instances their profiles, in text order
     * @param fits the types of which one more could be made
     */
    public record Card(
            String address, int vfs, String mode, List<String> instances, List<Vgpu> vgpus, Set<String> fits) {
        boolean isIdle() {
            return vgpus.stream().noneMatch(Vgpu::isOpen);
        }
    }

    /** A vGPU, with the VM that has it open, or "". */
    public record Vgpu(String parent, String id, String type, String vm) {
        public boolean isOpen() {
            return !vm.isEmpty();
        }

        public boolean isMdev() {
            return !id.equals(parent);
        }
    }

    /** Takes the lines of the simulator's inventory. */
    public static Host of(String node, List<String> inventory, Devices devices, Map<String, Set<String>> advertised) {
        Map<String, Card> cards = new LinkedHashMap<>();
        for (String line : inventory) {
            String[] words = line.split("\\|", -1);
            Card card = cards.computeIfAbsent(words[1], address -> cardOf(words));
            if (words[0].equals("vgpu")) {
                card.vgpus().add(new Vgpu(words[2], words[3], words[4], words[5].replace("default_", "")));
            } else if (words[0].equals("fits")) {
                card.fits().add(words[2]);
            }
        }
        return new Host(node, List.copyOf(cards.values()), devices, advertised);
    }

    public static String resourceOf(String type) {
        return "nvidia.com/" + type.replace(' ', '_');
    }

    /** False for the resource of a whole device. */
    public static boolean isOfVgpus(String resource) {
        return resource.matches("nvidia\\.com/(NVIDIA|GRID)_.*");
    }

    public Stream<Vgpu> vgpus() {
        return cards.stream().flatMap(card -> card.vgpus().stream());
    }

    /** Those that have a device of any kind open. */
    public Stream<String> vms() {
        return Stream.of(
                        vgpus().map(Vgpu::vm),
                        devices.functions().stream().map(Devices.Function::vm),
                        devices.usb().stream().map(Devices.Usb::vm))
                .flatMap(names -> names)
                .filter(name -> !name.isEmpty());
    }

    /** The resources under which the kubelet would give a device to a pod. */
    List<String> namesOf(String id) {
        return advertised.entrySet().stream()
                .filter(resource -> resource.getValue().contains(id))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    private static Card cardOf(String[] words) {
        List<String> instances = Arrays.stream(words[4].split(",", -1))
                .filter(instance -> !instance.isEmpty())
                .map(instance -> instance.substring(0, instance.indexOf('@')))
                .sorted()
                .toList();
        return new Card(words[1], Integer.parseInt(words[2]), words[3], instances, new ArrayList<>(), new HashSet<>());
    }
}
