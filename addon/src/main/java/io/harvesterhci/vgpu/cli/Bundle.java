package io.harvesterhci.vgpu.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.harvesterhci.vgpu.host.HostSnapshot;
import io.harvesterhci.vgpu.model.Text;
import io.harvesterhci.vgpu.view.Checkup;
import io.harvesterhci.vgpu.view.Overview;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file for a bug report. It is made only of what is listed here, so no Secret, log or VM's spec can get in. */
record Bundle(int bundleFormat, String version, Checkup doctor, Overview status, Map<String, HostSnapshot> hosts) {
    private static final int FORMAT = 1;
    private static final int MAX_MIB = 64;
    private static final List<String> PARTS = List.of("directories", "files", "links", "errors");

    Bundle(Checkup doctor, Overview status, Map<String, HostSnapshot> hosts) {
        this(FORMAT, new Main.Release().getVersion()[0], doctor, status, hosts);
    }

    void writeTo(Path file) throws IOException {
        String json = Output.json(this);
        try {
            Files.writeString(file, json, StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            throw new IOException(
                    "cannot write " + file + "; check that its folder exists and that you may write there", e);
        }
    }

    /** The snapshot of one node, which need not be named if it is the only one. */
    static HostSnapshot hostIn(String file, @Nullable String node) throws IOException {
        Position place = Position.of(file);
        JsonNode hosts = parse(file).path("hosts");
        List<String> names = hosts.propertyStream().map(Map.Entry::getKey).toList();
        JsonNode host = hosts.path(node == null && names.size() == 1 ? names.get(0) : requireNonNullElse(node, ""));
        if (host.isMissingNode()) {
            throw place.error(
                    names.isEmpty() ? "it holds no node" : "choose one of its nodes with --node: " + Text.some(names));
        }
        boolean whole = PARTS.stream()
                .allMatch(part -> host.path(part).isObject()
                        && host.path(part)
                                .valueStream()
                                .allMatch(value -> part.equals("directories")
                                        ? value.isArray() && value.valueStream().allMatch(JsonNode::isTextual)
                                        : value.isTextual()));
        if (!whole) {
            throw place.error("the node's snapshot is damaged; make the bundle again");
        }
        return new ObjectMapper().treeToValue(((ObjectNode) host).retain(PARTS), HostSnapshot.class);
    }

    private static JsonNode parse(String file) throws IOException {
        JsonNode bundle;
        try {
            bundle = new ObjectMapper().readTree(UserFile.text(file, MAX_MIB));
        } catch (JsonProcessingException e) {
            throw Position.of(file)
                    .atLine(e.getLocation() == null ? 0 : e.getLocation().getLineNr())
                    .error("this is not whole JSON; give a file from kubectl vgpu doctor --bundle");
        }
        if (bundle.path("bundleFormat").asInt() != FORMAT) {
            throw Position.of(file)
                    .error(
                            bundle.has("bundleFormat")
                                    ? "this bundle is of a later release; read it with that"
                                    : "this is no bundle; give a file from kubectl vgpu doctor --bundle");
        }
        return bundle;
    }
}
