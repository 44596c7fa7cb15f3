package io.harvesterhci.vgpu.core.passthrough.plan;

import io.harvesterhci.vgpu.core.common.Finding;
import io.harvesterhci.vgpu.core.common.Reason;
import io.harvesterhci.vgpu.core.passthrough.state.HostUse;
import java.util.Optional;

/**
 * How a claimed PCI function or USB device stands, by its objects and one look at the host.
 *
 * @param wanted it has a claim that is not being deleted
 * @param taken we have noted that it is ours to serve, and so must give it back
 * @param noted its objects say all that they must before anything is done to it
 * @param served a VM has been able to ask for it
 * @param bound a VM could open it: it is on vfio-pci, or it is a USB device that is plugged in
 * @param nextResourceName the one that it is to have in place of its present one
 * @param absence why the device that was claimed is not there to be seen
 * @param refusal why it must not be taken from the host
 * @param defect why no VM should get it, although it is bound
 */
public record ClaimState(
        boolean wanted,
        boolean taken,
        boolean noted,
        boolean served,
        boolean bound,
        String resourceName,
        Optional<String> nextResourceName,
        Optional<Finding> absence,
        Optional<Refusal> refusal,
        Optional<Finding> defect) {
    /** A lasting one is kept on the claim: early in a boot, a disk or a link of the host looks unused. */
    public record Refusal(Finding finding, boolean lasting) {
        public static Refusal forNow(Finding finding) {
            return new Refusal(finding, false);
        }

        /** The volumes on a disk that VMs have had are a guest's, and a host may activate those as it boots. */
        public static Optional<Refusal> of(HostUse use, boolean served) {
            if (served && use.kind() == HostUse.Kind.VOLUME) {
                return Optional.empty();
            }
            boolean lasting = use.kind() == HostUse.Kind.HOST;
            String next = lasting ? "Delete the claim." : "End that use, or delete the claim.";
            return Optional.of(new Refusal(Reason.PROTECTED.because(use.description() + " " + next), lasting));
        }

        /** Takes the words that an earlier refusal has left on the claim. */
        public static Refusal suspended(String why) {
            return forNow(Reason.SUSPENDED.because(
                    why + " Delete the claim, or have it judged anew with kubectl vgpu devices claim."));
        }
    }

    /** Whether it is to leave the kubelet's list, for good or to return under another name. */
    public boolean mustLeave() {
        return taken && bound && (!wanted || nextResourceName.isPresent());
    }
}
