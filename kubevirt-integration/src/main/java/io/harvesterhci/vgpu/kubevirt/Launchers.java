package io.harvesterhci.vgpu.kubevirt;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.kubevirt.v1.VirtualMachineInstance;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Recognises the pods in which KubeVirt runs VMs. */
public final class Launchers {
    /** The label selector for those pods. */
    public static final String SELECTOR = "kubevirt.io=virt-launcher";

    private static final Set<String> FINISHED = Set.of("Succeeded", "Failed");

    private static final Pattern DEVICE_FILE = Pattern.compile("/dev/(vfio|bus/usb/[0-9]+)/[0-9]+");

    private Launchers() {}

    /** The resources of which the pod's containers ask for any. */
    public static Stream<String> resourcesOf(Pod pod) {
        return Stream.concat(pod.getSpec().getInitContainers().stream(), pod.getSpec().getContainers().stream())
                .flatMap(container -> Stream.ofNullable(container.getResources()))
                .flatMap(resources -> resources.getLimits().entrySet().stream())
                .filter(limit -> limit.getValue().getNumericalAmount().signum() > 0)
                .map(Map.Entry::getKey);
    }

    public static boolean isFinished(Pod pod) {
        return pod.getStatus() != null
                && FINISHED.contains(String.valueOf(pod.getStatus().getPhase()));
    }

    /** The name of the VM in this pod. The owner is asked, because labels cut long names short. */
    public static Optional<String> vmName(Pod pod) {
        return pod.getMetadata().getOwnerReferences().stream()
                .filter(owner -> owner.getKind().equals(HasMetadata.getKind(VirtualMachineInstance.class)))
                .map(OwnerReference::getName)
                .findFirst();
    }

    /**
     * The device file for want of which a container of the pod cannot be created. The kubelet goes on trying the one
     * that it was given, and a device that has been made or plugged in again may have another.
     */
    public static Optional<String> missingDevice(Pod pod) {
        return Stream.ofNullable(pod.getStatus())
                .flatMap(status -> status.getContainerStatuses().stream())
                .flatMap(container -> Stream.ofNullable(container.getState()))
                .flatMap(state -> Stream.ofNullable(state.getWaiting()))
                .filter(waiting -> "CreateContainerError".equals(waiting.getReason()))
                .flatMap(waiting -> DEVICE_FILE
                        .matcher(String.valueOf(waiting.getMessage()))
                        .results())
                .map(MatchResult::group)
                .findFirst();
    }
}
