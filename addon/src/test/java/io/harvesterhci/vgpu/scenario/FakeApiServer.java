package io.harvesterhci.vgpu.scenario;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.harvesterhci.vgpu.kube.reconcile.ApiReader;
import io.harvesterhci.vgpu.kube.reconcile.ApiWriter;
import io.harvesterhci.vgpu.kube.reconcile.Store;
import io.harvesterhci.vgpu.kubevirt.MergePatch;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Stores objects as JSON, with the API server's rules for versions, generations and conflicts. */
final class FakeApiServer implements ApiReader, ApiWriter {
    private static final KubernetesSerialization JSON = new KubernetesSerialization();
    private static final YAMLMapper YAML = new YAMLMapper();

    private final SortedMap<String, ObjectNode> objects = new TreeMap<>();
    private final Map<ObjectNode, HasMetadata> decoded = new IdentityHashMap<>();

    /** By kind, until one of its objects changes. */
    private final Map<String, List<HasMetadata>> lists = new HashMap<>();

    private int version;

    /** "verb Kind name" for each write that the product has attempted. */
    final List<String> writes = new ArrayList<>();

    /** "type reason name: message" for each Event. */
    final List<String> events = new ArrayList<>();

    /** Runs before each of the product's writes, to fail it or to get in first. */
    Consumer<String> beforeWrite = write -> {};

    /** Runs after each that has been stored, before the product learns that. */
    Runnable afterWrite = () -> {};

    /** Runs before each read of an object that is not watched. */
    Runnable beforeRead = () -> {};

    /** Takes the kind of each object that changes. */
    final Consumer<String> onChange;

    /** For the age of a VGPUDevice. */
    InstantSource clock = InstantSource.fixed(Instant.EPOCH);

    /** As Harvester's schemas do. */
    boolean dropsConditions;

    /** Fields of a status that the schema in force does not have. */
    final Set<String> unknownFields = new HashSet<>();

    FakeApiServer(Consumer<String> onChange) {
        this.onChange = onChange;
    }

    static KubernetesClientException error(int code) {
        return new KubernetesClientException(
                new StatusBuilder().withCode(code).withMessage("error " + code).build());
    }

    <T extends HasMetadata> Store<T> store(Class<T> type, Predicate<T> selector) {
        String prefix = key(type, "");
        return new Store<>() {
            @Override
            public List<T> list() {
                return lists
                        .computeIfAbsent(
                                type.getSimpleName(),
                                kind -> FakeApiServer.this.list(kind).stream()
                                        .<HasMetadata>map(object -> decode((ObjectNode) object, type))
                                        .toList())
                        .stream()
                        .map(type::cast)
                        .filter(selector)
                        .toList();
            }

            @Override
            public Optional<T> get(String name) {
                return Optional.ofNullable(objects.get(prefix + name))
                        .map(object -> decode(object, type))
                        .filter(selector);
            }
        };
    }

    <T extends HasMetadata> Store<T> store(Class<T> type) {
        return store(type, object -> true);
    }

    JsonNode json(Class<?> type, String name) {
        return Optional.<JsonNode>ofNullable(objects.get(key(type, name)))
                .orElse(JsonNodeFactory.instance.missingNode());
    }

    List<JsonNode> list(String kind) {
        return List.copyOf(
                objects.subMap(kind + " ", kind + " " + Character.MAX_VALUE).values());
    }

    /** Creates or changes an object as someone other than the product, by a merge patch in YAML. */
    void edit(Class<?> type, String name, String patch) {
        edit(type, name, yaml(patch));
    }

    void edit(Class<?> type, String name, JsonNode patch) {
        ObjectNode next = Optional.ofNullable(objects.get(key(type, name)))
                .map(ObjectNode::deepCopy)
                .orElseGet(() -> {
                    ObjectNode created = JsonNodeFactory.instance
                            .objectNode()
                            .put("apiVersion", HasMetadata.getApiVersion(type))
                            .put("kind", HasMetadata.getKind(type));
                    created.putObject("metadata").put("name", name);
                    return created;
                });
        MergePatch.apply(next, patch);
        save(key(type, name), next);
    }

    /** Deletes an object as someone other than the product. One that has finalizers stays until they have gone. */
    void requestDeletion(Class<?> type, String name) {
        if (json(type, name).at("/metadata/finalizers").isEmpty()) {
            remove(type, name);
        } else {
            edit(type, name, "metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}");
        }
    }

    void remove(Class<?> type, String name) {
        objects.remove(key(type, name));
        changed(type.getSimpleName());
    }

    /** Deletes what belongs to a Node that is gone, as the garbage collector does. */
    void collectGarbage() {
        List<String> nodes = list("Node").stream()
                .map(node -> node.at("/metadata/uid").asText())
                .toList();
        for (String key : List.copyOf(objects.keySet())) {
            JsonNode owner = objects.get(key).at("/metadata/ownerReferences/0");
            if (owner.path("kind").asText().equals("Node")
                    && !nodes.contains(owner.path("uid").asText())) {
                objects.remove(key);
                changed(key.substring(0, key.indexOf(' ')));
            }
        }
    }

    static JsonNode yaml(String text) {
        try {
            return YAML.readTree(text);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(text, e);
        }
    }

    @Override
    public <T extends HasMetadata> Optional<T> read(Class<T> kind, String namespace, String name) {
        beforeRead.run();
        return store(
                        kind,
                        object -> Objects.equals(namespace, object.getMetadata().getNamespace()))
                .get(name);
    }

    @Override
    public <T extends HasMetadata> T create(T object) {
        String key = begin("create", object);
        if (object instanceof Event event) {
            events.add("%s %s %s: %s"
                    .formatted(
                            event.getType(),
                            event.getReason(),
                            event.getInvolvedObject().getName(),
                            event.getMessage()));
            return object;
        }
        if (objects.containsKey(key)) {
            throw error(409);
        }
        return answer(object, save(key, JSON.convertValue(object, ObjectNode.class)));
    }

    @Override
    public <T extends HasMetadata> T patch(T object, ObjectNode mergePatch) {
        String key = begin("patch", object);
        ObjectNode next =
                current(key, mergePatch.at("/metadata/resourceVersion").asText(null));
        MergePatch.apply(next, mergePatch);
        return answer(object, save(key, next));
    }

    @Override
    public <T extends HasMetadata> T patchStatus(T object, ObjectNode mergePatch) {
        return patch(object, mergePatch);
    }

    @Override
    public <S, T extends CustomResource<?, S>> T replaceStatus(T object, S status) {
        String key = begin("status", object);
        ObjectNode next = current(key, object.getMetadata().getResourceVersion());
        ObjectNode stored = JSON.convertValue(status, ObjectNode.class);
        stored.remove(unknownFields);
        if (dropsConditions && object.getGroup().equals("devices.harvesterhci.io")) {
            stored.remove("conditions");
        }
        return answer(object, save(key, next.set("status", stored)));
    }

    @Override
    public void delete(HasMetadata object) {
        current(begin("delete", object), object.getMetadata().getResourceVersion());
        remove(object.getClass(), object.getMetadata().getName());
        afterWrite.run();
    }

    private String begin(String verb, HasMetadata object) {
        String key = key(object.getClass(), object.getMetadata().getName());
        writes.add(verb + " " + key);
        beforeWrite.accept(verb + " " + key);
        return key;
    }

    private ObjectNode current(String key, String expectedVersion) {
        ObjectNode stored = Optional.ofNullable(objects.get(key)).orElseThrow(() -> error(404));
        if (expectedVersion != null
                && !expectedVersion.equals(
                        stored.at("/metadata/resourceVersion").asText())) {
            throw error(409);
        }
        return stored.deepCopy();
    }

    private ObjectNode save(String key, ObjectNode next) {
        ObjectNode before = objects.get(key);
        if (next.equals(before)) {
            return before;
        }
        ObjectNode metadata = next.withObjectProperty("metadata").put("resourceVersion", String.valueOf(++version));
        if (before == null) {
            metadata.put("uid", "uid-" + version).put("generation", 1);
            if (key.startsWith("VGPUDevice ")) {
                metadata.put("creationTimestamp", clock.instant().toString());
            }
        } else if (!next.path("spec").equals(before.path("spec"))) {
            metadata.put("generation", metadata.path("generation").asInt() + 1);
        }
        objects.put(key, next);
        boolean hadFinalizers =
                before != null && !before.at("/metadata/finalizers").isEmpty();
        if (key.contains("Claim ")
                && hadFinalizers
                && metadata.has("deletionTimestamp")
                && metadata.path("finalizers").isEmpty()) {
            objects.remove(key);
        }
        changed(key.substring(0, key.indexOf(' ')));
        return next;
    }

    private void changed(String kind) {
        lists.remove(kind);
        onChange.accept(kind);
    }

    private <T extends HasMetadata> T decode(ObjectNode object, Class<T> type) {
        return type.cast(decoded.computeIfAbsent(object, json -> JSON.convertValue(json, type)));
    }

    @SuppressWarnings("unchecked")
    private <T extends HasMetadata> T answer(T example, ObjectNode stored) {
        afterWrite.run();
        return decode(stored, (Class<T>) example.getClass());
    }

    /** By its class, since several groups have a kind Node. */
    private static String key(Class<?> type, String name) {
        return type.getSimpleName() + " " + name;
    }
}
