package io.harvesterhci.vgpu.lab.e2e;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** The running lab, used through {@code lab/ctl}. */
final class Lab {
    static final Path DIRECTORY = Path.of("..").toAbsolutePath().normalize();
    static final Path REAL_DATA = Path.of(System.getenv("LAB_REAL_DATA"));
    static final Path STATE = Path.of(System.getenv("LAB_STATE")).normalize();
    static final String VERSION = System.getProperty("project.version");
    static final String SYSTEM = "--namespace=harvester-system";

    private static final ObjectMapper JSON = new ObjectMapper();

    private Lab() {}

    static Command attempt(String... arguments) {
        return Command.run("", concat(List.of(DIRECTORY.resolve("ctl").toString()), arguments));
    }

    static String ctl(String... arguments) {
        return attempt(arguments).succeeded();
    }

    /**
     * With one manager and a quick sriov-manage, unless the arguments say otherwise: a second manager and a longer wait
     * change nothing in most tests.
     */
    static void start(String... arguments) {
        ctl(concat(List.of("up", "--set", "manager.replicas=1", "--script-time", "1s"), arguments)
                .toArray(String[]::new));
    }

    static String run(String... command) {
        return ctl(concat(List.of("run", "--"), command).toArray(String[]::new));
    }

    static String onNode(String node, String... command) {
        return ctl(concat(List.of("run", "--node", node, "--"), command).toArray(String[]::new));
    }

    static String kubectl(String... arguments) {
        return run(concat(List.of("kubectl"), arguments).toArray(String[]::new));
    }

    static JsonNode get(String... what) {
        return ApiSocket.pathOf(what)
                .map(ApiSocket::get)
                .orElseGet(() -> json(
                        kubectl(concat(List.of("get", "--output=json"), what).toArray(String[]::new))));
    }

    /** "pod/NAME" for each that the flags select, one a line. */
    static String pods(String... flags) {
        return get(concat(List.of("pods"), flags).toArray(String[]::new))
                .path("items")
                .valueStream()
                .map(pod -> "pod/" + pod.at("/metadata/name").asText())
                .collect(joining("\n"));
    }

    static Command attemptKubectl(String input, String... arguments) {
        return attemptIn(input, "kubectl", arguments);
    }

    static Command attemptIn(String input, String program, String... arguments) {
        return Command.run(
                input, concat(List.of(DIRECTORY.resolve("ctl").toString(), "run", "--", program), arguments));
    }

    /** Returns the API server's warnings. */
    static String apply(String manifest) {
        Command applied = attemptKubectl(manifest, "apply", "-f", "-");
        applied.succeeded();
        return applied.errors();
    }

    static void patch(String object, String mergePatch) {
        ApiSocket.pathOf(object, SYSTEM)
                .ifPresentOrElse(
                        path -> ApiSocket.patch(path, json(mergePatch)),
                        () -> kubectl("patch", object, SYSTEM, "--type=merge", "--patch=" + json(mergePatch)));
    }

    /** Also reads single quotes, to keep the tests' JSON legible. */
    static JsonNode json(String text) {
        try {
            return JSON.reader().with(JsonReadFeature.ALLOW_SINGLE_QUOTES).readTree(text);
        } catch (JsonProcessingException e) {
            throw new AssertionError("not JSON: " + text, e);
        }
    }

    static void eventually(ThrowingRunnable assertion) {
        Looks looks = new Looks(assertion);
        await().atMost(Duration.ofMinutes(3))
                .pollDelay(Duration.ZERO)
                .pollInterval(looks)
                .pollInSameThread()
                .untilAsserted(looks);
    }

    static boolean hasStockSchemas() {
        return Files.exists(REAL_DATA.resolve("crds/stock-devices.yaml"));
    }

    static List<String> concat(List<String> first, String... rest) {
        return Stream.concat(first.stream(), Arrays.stream(rest)).toList();
    }

    /** The kubeconfig of a new account that has these ClusterRoles and no other. */
    static String userWith(String name, String... roles) {
        kubectl("create", "serviceaccount", name);
        Arrays.stream(roles)
                .forEach(role -> kubectl(
                        "create",
                        "clusterrolebinding",
                        name + "-" + role,
                        "--clusterrole=" + role,
                        "--serviceaccount=default:" + name));
        ObjectNode config = (ObjectNode) json(kubectl("config", "view", "--raw", "--flatten", "--output=json"));
        ((ObjectNode) config.at("/users/0"))
                .putObject("user")
                .put("token", kubectl("create", "token", name, "--duration=2h").strip());
        try {
            return Files.writeString(STATE.resolve(name + ".conf"), config.toString())
                    .toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
