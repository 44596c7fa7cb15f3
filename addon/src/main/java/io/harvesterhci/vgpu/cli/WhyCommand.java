package io.harvesterhci.vgpu.cli;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.client.Connection;
import io.harvesterhci.vgpu.client.Lookup;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.view.Explanation;
import io.harvesterhci.vgpu.view.Findings;
import io.harvesterhci.vgpu.view.Reader;
import io.harvesterhci.vgpu.view.Sight;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "why",
        description = "Says why a VM has no vGPU yet, or has lost one.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  kubectl vgpu why desktop",
            "  kubectl vgpu why -n design desktop",
            "  kubectl vgpu why design/desktop -o json"
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class WhyCommand extends ClusterCommand {
    private static final Pattern KIND = Pattern.compile("^(vmi?|virtualmachine(instance)?)s?(\\.kubevirt\\.io)?/");

    @Parameters(paramLabel = "VM", description = "Its name, or NAMESPACE/NAME.")
    String vm;

    @Mixin
    Output output;

    @Override
    int run(Connection connection) throws IOException {
        ObjectName name = nameIn(connection.namespace());
        Sight sight = new Lookup(connection)
                .wantVms(List.of(name.namespace()))
                .want(List.of(VGPUNode.class, VGPUCapacity.class, Node.class, KubeVirt.class))
                .sight();
        Optional<String> gap = sight.gapAmong(List.of(VirtualMachine.class, VirtualMachineInstance.class));
        if (gap.isPresent()) {
            throw new IOException(gap.get() + " in namespace " + name.namespace());
        }
        Explanation why = Findings.of(sight, Reader.COMMAND_LINE, Instant.now())
                .explain(name)
                .orElseThrow(
                        () -> new IOException("there is no VM " + name.name() + " in namespace " + name.namespace()));
        output.print(
                why,
                () -> "VM " + why.vm() + ": " + why.message() + "\n"
                        + (why.nextStep() == null ? "" : "Next: " + why.nextStep() + "\n"));
        return 0;
    }

    /** Also as kubectl prints it, with its kind in front. */
    private ObjectName nameIn(String namespace) {
        String bare = KIND.matcher(vm).replaceFirst("");
        try {
            return ObjectName.parse(bare.contains("/") ? bare : namespace + "/" + bare);
        } catch (IllegalArgumentException e) {
            throw misuse("'" + vm + "' in namespace '" + namespace
                    + "' is no VM's name; use lower-case letters, digits and hyphens");
        }
    }
}
