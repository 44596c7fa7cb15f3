package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.Map;

/**
 * What has been done to a node's board, as a boot finds it.
 *
 * @param boots how many came before. The first has the USB devices that the node was ordered with
 * @param addedCards each as an address and a model, with a space between
 * @param mergedGroups each as two addresses, with a space between
 * @param usb by port, a key's serial number, or for a mouse an empty one
 */
record Fittings(int boots, List<String> addedCards, List<String> mergedGroups, Map<String, String> usb) {
    static final Fittings FACTORY = new Fittings(0, List.of(), List.of(), Map.of());
}
