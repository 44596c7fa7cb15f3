package io.harvesterhci.vgpu.lab.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A lab with the add-on's manager, and a Node for the guest. The guest has no kubelet, so no pod runs there. */
final class Cluster implements AutoCloseable {
    private static final Path STATE = Path.of(System.getenv("LAB_STATE")).normalize();
    private static final String CTL = Path.of("../ctl").toAbsolutePath().toString();

    /** The agent's account gets to the API server through {@code api.sock} in this directory. */
    Cluster(Path directory) throws IOException {
        run(
                "",
                "up",
                "--plain",
                "--no-kubevirt",
                "--set",
                "manager.replicas=1",
                "--set",
                "passthrough.enabled=true",
                "node1=");
        inLab("""
                helm install vgpu "$0"/www/charts/harvester-vgpu-%s.tgz --values "$0/values.yaml" --wait \\
                  --set kubevirt.namespace=kubevirt,driver.namespace=default,agent.nodeSelector.runs=nowhere
                echo '{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "guest"}}' | kubectl create -f -
                token=$(kubectl create token harvester-vgpu-agent --bound-object-kind Node --bound-object-name guest)
                cd '%s'
                kubectl proxy --unix-socket api.sock --kubeconfig /dev/null --server https://10.96.0.1 \\
                  --certificate-authority "$0/pki/ca.crt" --token "$token" >"$0/log/guest-proxy.log" 2>&1 &
                """.formatted(System.getProperty("project.version"), directory));
    }

    void kubectl(String arguments) throws IOException {
        inLab("kubectl " + arguments);
    }

    void create(String yaml, String... options) throws IOException {
        kubectl("create " + String.join(" ", options) + " --filename - <<'END'\n---\n" + yaml + "END\n");
    }

    void patchSpec(String object, String fields) throws IOException {
        kubectl("patch %s --type merge --patch '{\"spec\": {%s}}'".formatted(object, fields));
    }

    JsonNode get(String what) throws IOException {
        return new ObjectMapper().readTree(inLab("kubectl get --output json " + what));
    }

    /** What the guest's agent reports of a GPU, a slot or another device, by the name of its object. */
    JsonNode entry(String name) throws IOException {
        JsonNode report = get("vgpunode guest").path("status");
        return Stream.concat(
                        report.path("gpus").valueStream(),
                        report.path("devices").valueStream())
                .flatMap(entry ->
                        Stream.concat(Stream.of(entry), entry.path("slots").valueStream()))
                .filter(entry -> entry.path("name").asText().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("the report has no " + name));
    }

    @Override
    public void close() throws IOException {
        run("", "down");
    }

    private static String inLab(String script) throws IOException {
        return run(script, "run", "--", "sh", "-ec", "eval \"$(cat)\"", STATE.toString());
    }

    private static String run(String input, String... arguments) throws IOException {
        List<String> command =
                Stream.concat(Stream.of(CTL), Stream.of(arguments)).toList();
        Path errors = Files.createTempFile("lab-kernel", ".err");
        try {
            Process process = new ProcessBuilder(command)
                    .redirectError(Redirect.to(errors.toFile()))
                    .start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(UTF_8));
            }
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s %s%n%s", command, input, Files.readString(errors))
                    .isZero();
            return output;
        } finally {
            Files.delete(errors);
        }
    }
}
