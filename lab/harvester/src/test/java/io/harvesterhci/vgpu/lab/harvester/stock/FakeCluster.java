package io.harvesterhci.vgpu.lab.harvester.stock;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.lab.harvester.kube.Cluster;
import io.harvesterhci.vgpu.lab.harvester.kube.Json;
import io.harvesterhci.vgpu.lab.harvester.kube.Kind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Objects in memory, with no admission. */
public class FakeCluster implements Cluster {
    private final Map<List<Object>, ObjectNode> objects = new LinkedHashMap<>();

    public ObjectNode add(Kind kind, String name, String yaml) {
        ObjectNode object = kind.named(name).setAll(Json.parse("---\n" + yaml));
        object.withObject("/metadata").put("name", name);
        return create(object);
    }

    public ObjectNode get(Kind kind, String name) {
        return find(kind, name).orElseThrow();
    }

    public List<String> names(Kind kind) {
        return all(kind).stream().map(Json::name).toList();
    }

    @Override
    public List<ObjectNode> all(Kind kind) {
        return objects.values().stream()
                .filter(object -> Kind.of(object) == kind)
                .map(ObjectNode::deepCopy)
                .toList();
    }

    @Override
    public ObjectNode create(ObjectNode object) {
        return update(object);
    }

    @Override
    public ObjectNode update(ObjectNode object) {
        objects.put(List.of(Kind.of(object), Json.key(object)), object.deepCopy());
        return object;
    }

    @Override
    public ObjectNode updateStatus(ObjectNode object) {
        return update(object);
    }

    @Override
    public void mergeStatus(ObjectNode object, ObjectNode status) {
        editStatus(get(Kind.of(object), Json.key(object)), stored -> stored.setAll(status));
    }

    @Override
    public void delete(ObjectNode object) {
        objects.remove(List.of(Kind.of(object), Json.key(object)));
    }
}
