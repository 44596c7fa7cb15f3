package io.harvesterhci.vgpu.lab.harvester.kube;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Consumer;

/** The cluster's objects, and the writes to them. An update fails if its object is out of date. */
public interface Cluster extends View {
    ObjectNode create(ObjectNode object);

    ObjectNode update(ObjectNode object);

    ObjectNode updateStatus(ObjectNode object);

    /** Merges into the status, whatever has changed since the object was read. */
    void mergeStatus(ObjectNode object, ObjectNode status);

    void delete(ObjectNode object);

    /** Saves an edit, if it changes anything, and returns the result. */
    default ObjectNode edit(ObjectNode object, Consumer<ObjectNode> edit) {
        ObjectNode edited = object.deepCopy();
        edit.accept(edited);
        return edited.equals(object) ? object : update(edited);
    }

    /** Replaces the status, if it differs, and returns the result. */
    default ObjectNode setStatus(ObjectNode object, ObjectNode status) {
        return status.equals(object.get("status"))
                ? object
                : updateStatus(object.deepCopy().set("status", status));
    }

    /** Saves an edit of the status, if it changes anything, and returns the result. */
    default ObjectNode editStatus(ObjectNode object, Consumer<ObjectNode> edit) {
        ObjectNode status = object.deepCopy().withObject("/status");
        edit.accept(status);
        return setStatus(object, status);
    }
}
