package io.harvesterhci.vgpu.lab.kubevirt;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the KubeVirt object's configuration means to virt-controller and virt-handler. */
record KubeVirtSettings(JsonNode configuration) {
    /** Why virt-controller would render no pod for this instance. */
    Optional<String> refusal(JsonNode instance) {
        JsonNode permitted = configuration.path("permittedHostDevices");
        if (!permitted.isObject()) {
            return Optional.empty();
        }
        Set<String> resources = Set.copyOf(permitted.findValuesAsText("resourceName"));
        return Stream.of("gpus", "hostDevices")
                .flatMap(list -> LauncherPod.requests(instance, list)
                        .filter(resource -> !resources.contains(resource))
                        .map(resource -> (list.equals("gpus") ? "GPU " : "HostDevice ") + resource))
                .findFirst()
                .map(device -> "failed to render launch manifest: " + device
                        + " is not permitted in permittedHostDevices configuration");
    }

    /** Whether virt-handler deletes mdevs of a type, given by its name and by its directory. */
    boolean sweeps(String typeName, String typeDirectory) {
        JsonNode own = configuration.path("mediatedDevicesConfiguration");
        boolean gated = configuration
                .at("/developerConfiguration/featureGates")
                .valueStream()
                .anyMatch(gate -> gate.asText().equals("DisableMDEVConfiguration"));
        if (!own.path("enabled").asBoolean(!gated)) {
            return false;
        }
        Stream<JsonNode> external = configuration
                .at("/permittedHostDevices/mediatedDevices")
                .valueStream()
                .filter(entry -> entry.path("externalResourceProvider").asBoolean())
                .map(entry -> entry.path("mdevNameSelector"));
        return Stream.concat(external, own.path("mediatedDeviceTypes").valueStream())
                .map(selector -> selector.asText().replace(' ', '_'))
                .noneMatch(selector -> selector.equals(typeName.replace(' ', '_')) || selector.equals(typeDirectory));
    }
}
