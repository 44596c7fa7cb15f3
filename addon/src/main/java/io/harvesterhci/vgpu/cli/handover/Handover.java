package io.harvesterhci.vgpu.cli.handover;

import java.io.IOException;
import java.util.List;

/** A plan to move nodes between the add-on and pcidevices. It is one edit, which the manager carries out. */
public interface Handover {
    Outline outline();

    OwnedNodesEdit edit();

    /** What has yet to happen once the edit is in force, a sentence each. None when it is done. */
    List<String> awaitedIn(Installation now);

    /** The same from the moment that the edit is written. Fails if Helm has refused it. */
    default List<String> awaitedAfterEdit(Installation now) throws IOException {
        List<String> ofHelm = edit().awaitedIn(now);
        if (!ofHelm.isEmpty() && now.helmFailure().isPresent()) {
            throw new IOException(now.helmFailure().get());
        }
        return ofHelm.isEmpty() ? awaitedIn(now) : ofHelm;
    }
}
