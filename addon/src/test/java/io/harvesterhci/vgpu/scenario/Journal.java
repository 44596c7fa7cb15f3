package io.harvesterhci.vgpu.scenario;

import io.harvesterhci.vgpu.lab.simulator.NvidiaHost;
import java.util.ArrayList;
import java.util.List;

/** What has been done to the simulated hardware, a line for each event. */
final class Journal extends ArrayList<String> {
    private static final long serialVersionUID = 1L;

    /** The changes without their addresses, as "sriov-manage -e", "nvidia-smi -mig 1", "create" or "remove". */
    List<String> changes() {
        return stream()
                .filter(line -> line.matches("(sriov-manage|nvidia-smi|create|remove) .*"))
                .map(line -> line.replaceAll(" (-i )?0000:.*?\\.0\\b", "").replaceAll("^(create|remove) .*", "$1"))
                .toList();
    }

    List<String> violations() {
        return stream().filter(line -> line.startsWith(NvidiaHost.VIOLATION)).toList();
    }
}
