package io.harvesterhci.vgpu.cli.command;

import io.fabric8.kubernetes.api.model.Node;
import io.harvesterhci.vgpu.api.VGPUCapacity;
import io.harvesterhci.vgpu.api.VGPUNode;
import io.harvesterhci.vgpu.cli.client.Connection;
import io.harvesterhci.vgpu.cli.client.SnapshotLoader;
import io.harvesterhci.vgpu.cluster.doctor.check.Findings;
import io.harvesterhci.vgpu.cluster.doctor.finding.Audience;
import io.harvesterhci.vgpu.cluster.doctor.snapshot.ClusterSnapshot;
import io.harvesterhci.vgpu.cluster.doctor.vm.VmExplanation;
import io.harvesterhci.vgpu.kube.object.ObjectName;
import io.kubevirt.v1.KubeVirt;
import io.kubevirt.v1.VirtualMachine;
import io.kubevirt.v1.VirtualMachineInstance;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "why",
        description = "Says why a VM has no vGPU or passed-through device yet, or has lost one.",
        footer = {
            "  kubectl vgpu why desktop",
            "  kubectl vgpu why -n design desktop",
            "  kubectl vgpu why design/desktop -o json"
        })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class WhyCommand extends ClusterCommand {
    private static final Pattern KIND = Pattern.compile("^(vmi?|virtualmachine(instance)?)s?(\\.kubevirt\\.io)?/");

    @Parameters(paramLabel = "VM", description = "Its name, or NAMESPACE/NAME.")
    String vm;

    @Override
    protected int run(Connection connection) throws IOException {
        ObjectName name = nameIn(connection.namespace());
        ClusterSnapshot snapshot = new SnapshotLoader(connection)
                .wantVms(name.namespace())
                .want(List.of(VGPUNode.class, VGPUCapacity.class, Node.class, KubeVirt.class))
                .wantDevices()
                .snapshot();
        Optional<String> gap = snapshot.gapAmong(List.of(VirtualMachine.class, VirtualMachineInstance.class));
        if (gap.isPresent()) {
            throw new IOException(gap.get() + " in namespace " + name.namespace());
        }
        VmExplanation why = new Findings(snapshot, Audience.COMMAND_LINE, Instant.now())
                .explain(name)
                .orElseThrow(
                        () -> new IOException("there is no VM " + name.name() + " in namespace " + name.namespace()));
        String next = why.nextStep() == null ? "" : "Next: " + why.nextStep() + "\n";
        output.print(why, () -> "VM " + why.vm() + ": " + why.message() + "\n" + next);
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
