package io.harvesterhci.vgpu.cli;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.client.Connection;
import io.harvesterhci.vgpu.client.Lookup;
import io.harvesterhci.vgpu.kube.ObjectName;
import io.harvesterhci.vgpu.view.Explainer;
import io.harvesterhci.vgpu.view.Explanation;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "why",
        description = "Says why a VM has no vGPU yet.",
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
        Lookup lookup = new Lookup(connection)
                .require(VirtualMachine.class, name.namespace(), "")
                .require(VirtualMachineInstance.class, name.namespace(), "")
                .want(List.of(VGPUNode.class, VGPUCapacity.class, Node.class, KubeVirt.class));
        Explanation why = new Explainer(lookup.fleet(), lookup.eventsAbout(name))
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
