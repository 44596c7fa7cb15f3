package io.harvesterhci.vgpu.lab.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.WebhookClientConfig;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.lab.faults.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** Times a manager's answers to the reviews that the API server would send, over one kept TLS connection. */
final class WebhookCalls {
    private static final String SERVICE = "harvester-vgpu-webhook";
    private static final int WARM_UP_CALLS = 50;
    private static final int CALLS = 200;

    private final Lab lab;
    private final String pool;
    private final String secretPrefix;
    private final OkHttpClient http;

    WebhookCalls(Lab lab, Pod manager, String pool) throws IOException {
        this.lab = lab;
        this.pool = pool;
        WebhookClientConfig hook = lab.api
                .admissionRegistration()
                .v1()
                .validatingWebhookConfigurations()
                .withName(SERVICE)
                .require()
                .getWebhooks()
                .get(0)
                .getClientConfig();
        String validatePath = hook.getService().getPath();
        secretPrefix = validatePath.substring(0, validatePath.lastIndexOf('/') + 1);
        try {
            TrustManager[] trust = SSLUtils.trustManagers(hook.getCaBundle(), null, false, null, null);
            http = new OkHttpClient.Builder()
                    .dns(name ->
                            List.of(InetAddress.getByName(manager.getStatus().getPodIP())))
                    .sslSocketFactory(SSLUtils.sslContext(null, trust).getSocketFactory(), (X509TrustManager) trust[0])
                    .build();
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    /** By the kind of request. Each is one that is admitted, since a refusal waits on purpose for a second look. */
    Map<String, Timings> time() throws IOException {
        Map<String, Timings> timings = new LinkedHashMap<>();
        timings.put("new VM", time("validate", null, vmWith("NVIDIA A2-1Q")));
        timings.put("new VM without room", time("validate", null, vmWith("NVIDIA A2-2Q")));
        timings.put("launcher pod", time("gate", null, Json.parse("""
                {kind: 'Pod', apiVersion: 'v1', metadata: {name: 'launcher', namespace: 'default',
                  ownerReferences: [{kind: 'VirtualMachineInstance', name: 'desk'}]},
                 spec: {containers: [{name: 'compute', resources: {limits: {'nvidia.com/NVIDIA_A2-1Q': '1'}}}]}}
                """)));
        timings.put(
                "vGPU retyped", timeEdit(VGPUDevice.class, pool + "-000-000008004", "{vGPUTypeName: 'NVIDIA A2-1B'}"));
        timings.put("GPU disabled", timeEdit(SRIOVGPUDevice.class, pool + "-000-000008000", "{enabled: false}"));
        timings.put("pool edited", timeEdit(VGPUPool.class, pool, "{vgpus: [{type: 'NVIDIA A2-1Q', count: 8}]}"));
        return timings;
    }

    private static JsonNode vmWith(String type) {
        return Json.parse(Demand.vmWith("desk", type));
    }

    private Timings timeEdit(Class<? extends HasMetadata> kind, String name, String spec) throws IOException {
        JsonNode before = lab.jsonOf(lab.api.resources(kind).withName(name).require());
        JsonNode after = before.deepCopy();
        after.withObject("/spec").setAll((ObjectNode) Json.parse(spec));
        return time("validate", before, after);
    }

    private Timings time(String path, @Nullable JsonNode before, JsonNode after) throws IOException {
        ObjectNode review =
                (ObjectNode) Json.parse("{request: {uid: '1', kind: {kind: %s}, name: %s, namespace: 'default'}}"
                        .formatted(after.path("kind"), after.at("/metadata/name")));
        review.withObject("/request")
                .put("operation", before == null ? "CREATE" : "UPDATE")
                .<ObjectNode>set("oldObject", before)
                .set("object", after);
        Request request = new Request.Builder()
                .url("https://" + SERVICE + "." + Lab.SYSTEM + ".svc:8443" + secretPrefix + path)
                .post(RequestBody.create(review.toString(), MediaType.get("application/json")))
                .build();
        Timings timings = new Timings();
        for (int call = -WARM_UP_CALLS; call < CALLS; call++) {
            if (call == 0) {
                timings.clear();
            }
            long start = System.nanoTime();
            try (Response response = http.newCall(request).execute()) {
                String answer = response.body().string();
                timings.add(Timings.since(start));
                if (!response.isSuccessful()
                        || !Json.parse(answer).at("/response/allowed").asBoolean()) {
                    throw new IOException("the webhook did not admit " + after + ": " + answer);
                }
            }
        }
        return timings;
    }
}
