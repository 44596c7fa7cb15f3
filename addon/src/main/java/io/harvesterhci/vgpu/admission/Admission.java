package io.harvesterhci.vgpu.admission;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.harvesterhci.vgpu.api.MigConfiguration;
import io.harvesterhci.vgpu.api.PCIDeviceClaim;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.harvesterhci.vgpu.api.VGPUPool;
import io.harvesterhci.vgpu.kube.Patches;
import io.harvesterhci.vgpu.kube.Stock;
import io.harvesterhci.vgpu.kubevirt.Launchers;
import io.harvesterhci.vgpu.manager.Catalogue;
import io.harvesterhci.vgpu.manager.Fleet;
import io.harvesterhci.vgpu.manager.pool.Gates;
import java.net.HttpURLConnection;
import java.util.Optional;

/**
 * Answers the API server's AdmissionReviews from the manager's watches. It writes nothing, on any number of threads.
 */
public final class Admission {
    private static final String SYS_RESOURCE = "SYS_RESOURCE";

    private final Fleet fleet;

    public Admission(Fleet fleet) {
        this.fleet = fleet;
    }

    /** Throws {@link IllegalArgumentException} for what is not a review. */
    public ObjectNode validate(JsonNode review) {
        Request request = requestOf(review);
        return answerTo(request, judge(request));
    }

    private Verdict judge(Request request) {
        return switch (request.kind()) {
            case "VGPUDevice" -> SlotRules.judge(fleet, request.as(VGPUDevice.class));
            case "SRIOVGPUDevice" -> GpuRules.judgeGpu(fleet, request.as(SRIOVGPUDevice.class));
            case "MigConfiguration" -> GpuRules.judgeLayout(fleet, request.as(MigConfiguration.class));
            case "PCIDeviceClaim" -> GpuRules.judgeClaim(fleet, request.as(PCIDeviceClaim.class));
            case "VirtualMachine", "VirtualMachineInstance" -> new VmRules(fleet, request).judge();
            case "VGPUPool" -> PoolRules.judge(fleet, request.as(VGPUPool.class));
            case "Addon" -> AddonRules.judge(fleet, request);
            default -> Verdict.ADMIT;
        };
    }

    /**
     * Beside Harvester's own controller it also refuses. Validators run side by side and the user sees one refusal,
     * which would be that controller's, with no way out in it; mutators run before them all.
     */
    public ObjectNode mutate(JsonNode review) {
        Request request = requestOf(review);
        Verdict verdict = fleet.stock().controller().isPresent() ? judgeEarly(request) : Verdict.ADMIT;
        if (verdict.refusal() != null) {
            return answerTo(request, verdict);
        }
        Optional<JsonPatch> patch = switch (request.kind()) {
            case "VirtualMachine", "VirtualMachineInstance" -> new VmRules(fleet, request).defaults();
            case "Pod" -> allowLockingMemory(request);
            case "DaemonSet" ->
                new Stock(request.as(DaemonSet.class).latest())
                        .affinityOffOurNodes()
                        .map(affinity -> new JsonPatch("/spec/template/spec/affinity", Patches.json(affinity)));
            default -> Optional.empty();
        };
        return admitWith(request, patch);
    }

    /** For a new launcher pod, whatever else is to be done to it. */
    public ObjectNode gate(JsonNode review) {
        Request request = requestOf(review);
        return admitWith(
                request,
                Gates.forNew(request.as(Pod.class).latest(), fleet)
                        .map(gates -> new JsonPatch("/spec/schedulingGates", Patches.json(gates))));
    }

    private static ObjectNode admitWith(Request request, Optional<JsonPatch> patch) {
        ObjectNode answer = answerTo(request, Verdict.ADMIT);
        patch.ifPresent(found ->
                answer.withObject("/response").put("patchType", "JSONPatch").put("patch", found.base64()));
        return answer;
    }

    /** A later mutator, Harvester's from 1.8, may still move a VM's devices between its lists. */
    private Verdict judgeEarly(Request request) {
        return switch (request.kind()) {
            case "VirtualMachine", "VirtualMachineInstance" -> new VmRules(fleet, request).judgeNames();
            default -> judge(request);
        };
    }

    public static boolean refuses(JsonNode answer) {
        return !answer.at("/response/allowed").asBoolean();
    }

    /** Older launchers raise their own limit on locked memory, which VFIO needs. */
    private Optional<JsonPatch> allowLockingMemory(Request request) {
        Pod pod = request.as(Pod.class).latest();
        int compute = pod.getSpec().getContainers().stream()
                .map(container -> String.valueOf(container.getName()))
                .toList()
                .indexOf("compute");
        if (compute < 0
                || Launchers.vmName(pod).isEmpty()
                || Launchers.resourcesOf(pod).noneMatch(new Catalogue(fleet)::isVgpu)) {
            return Optional.empty();
        }
        String path = "/spec/containers/" + compute + "/securityContext";
        ObjectNode context = request.after().at(path) instanceof ObjectNode found ? found.deepCopy() : Patches.empty();
        ArrayNode added = context.withArray("/capabilities/add");
        if (added.valueStream().anyMatch(capability -> capability.asText().equals(SYS_RESOURCE))) {
            return Optional.empty();
        }
        added.add(SYS_RESOURCE);
        return Optional.of(new JsonPatch(path, context));
    }

    private static Request requestOf(JsonNode review) {
        if (!review.at("/request/uid").isTextual()) {
            throw new IllegalArgumentException("it has no request.uid");
        }
        return new Request(review.path("request"));
    }

    private static ObjectNode answerTo(Request request, Verdict verdict) {
        ObjectNode answer =
                Patches.empty().put("apiVersion", "admission.k8s.io/v1").put("kind", "AdmissionReview");
        answer.putObject("response")
                .put("uid", request.json().path("uid").asText())
                .put("allowed", verdict.refusal() == null);
        if (verdict.refusal() != null) {
            answer.withObject("/response/status")
                    .put("code", HttpURLConnection.HTTP_FORBIDDEN)
                    .put("reason", "Forbidden")
                    .put("message", verdict.refusal());
        }
        verdict.warnings()
                .forEach(warning -> answer.withArray("/response/warnings").add(warning));
        return answer;
    }
}
