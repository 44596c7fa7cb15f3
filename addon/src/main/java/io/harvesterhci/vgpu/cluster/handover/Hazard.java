package io.harvesterhci.vgpu.cluster.handover;

/**
 * Something that pcidevices would do wrong.
 *
 * @param harm in words that follow "it would"
 * @param wayOut a sentence
 */
public record Hazard(String harm, String wayOut) {
    /** Both, in words that follow "it would". */
    public String inWords() {
        return harm + ". " + wayOut;
    }
}
