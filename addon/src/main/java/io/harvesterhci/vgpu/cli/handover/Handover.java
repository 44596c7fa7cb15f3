package io.harvesterhci.vgpu.cli.handover;

import java.util.List;

/** A plan to move nodes between the add-on and pcidevices. It is one edit, which the manager carries out. */
public interface Handover {
    Outline outline();

    OwnedNodesEdit edit();

    /** What has yet to happen once the edit is in force, a sentence each. None when it is done. */
    List<String> awaitedIn(Installation now);
}
