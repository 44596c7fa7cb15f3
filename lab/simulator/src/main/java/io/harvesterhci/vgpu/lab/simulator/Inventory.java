package io.harvesterhci.vgpu.lab.simulator;

import java.util.List;
import java.util.stream.Stream;

/**
 * A card's state as lines, each of words between bars.
 *
 * <pre>
 * card|ADDRESS|VFS|MODE|INSTANCE,...     VFS is -1 if its vGPUs sit on the card itself
 * vgpu|ADDRESS|PARENT|ID|TYPE|VM         VM is empty unless one has it open
 * fits|ADDRESS|TYPE                      one more could be made now
 * </pre>
 */
final class Inventory {
    private Inventory() {}

    static Stream<String> of(NvidiaHost host, Card card) {
        String address = card.address();
        boolean usesVfs = card.attachment.usesVfs();
        List<PciFunction> parents = usesVfs ? card.vfs() : List.of(card.physical);
        Room room = new Room(host.machine, card);
        return Stream.of(
                        Stream.of(String.join(
                                "|",
                                "card",
                                address,
                                String.valueOf(usesVfs ? parents.size() : -1),
                                host.mode(address),
                                String.join(",", host.instances(address)))),
                        card.vgpus.stream()
                                .map(vgpu -> String.join(
                                        "|",
                                        "vgpu",
                                        address,
                                        vgpu.parent.address(),
                                        vgpu.id,
                                        vgpu.profile.name(),
                                        vgpu.holder == null ? "" : vgpu.holder.vm())),
                        card.model.profiles().stream()
                                .filter(profile ->
                                        parents.stream().anyMatch(parent -> room.available(parent, profile) > 0))
                                .map(profile -> String.join("|", "fits", address, profile.name())))
                .flatMap(lines -> lines);
    }
}
