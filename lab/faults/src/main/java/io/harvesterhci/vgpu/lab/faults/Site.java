package io.harvesterhci.vgpu.lab.faults;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * A cluster as people and the checker reach it: in process, or the lab. Kinds go by names such as {@code VGPUDevice}.
 */
public interface Site {
    List<JsonNode> list(String kind);

    /** This and the other changes say whether they were accepted. */
    boolean create(String kind, String name, JsonNode body);

    boolean patch(String kind, String name, JsonNode mergePatch);

    boolean patchStatus(String kind, String name, JsonNode status);

    boolean delete(String kind, String name);

    /** The VM always runs, and is not waited for. */
    boolean startVm(String name, String resource, boolean shares);

    /** The same, with a whole device, by the name of its object and its resource. */
    boolean startVmOn(String name, String device, String resource);

    void stopVm(String name);

    List<Host> hosts();

    /** The lines that a node's simulator has written since the last call. */
    List<String> takeJournal(String node);

    /** "verb Kind name" for each write that the add-on has attempted since the last call. */
    List<String> takeWrites();

    /** Whether a launcher pod has waited for a device file that had vanished. Until then it has had no guest. */
    boolean wasStuck(String pod);

    Instant now();

    /** Lets time pass. */
    void pause(Duration time);

    /** Puts a line in the run's story. */
    void tell(String line);
}
