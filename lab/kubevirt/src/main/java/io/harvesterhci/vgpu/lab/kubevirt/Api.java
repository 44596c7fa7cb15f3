package io.harvesterhci.vgpu.lab.kubevirt;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** The writes that the stand-in's controllers make. */
interface Api {
    void create(ObjectNode object);

    /** Saves an object's status, or its metadata; either fails if the object has changed since it was read. */
    void update(ObjectNode object);

    void delete(ObjectNode object);
}
