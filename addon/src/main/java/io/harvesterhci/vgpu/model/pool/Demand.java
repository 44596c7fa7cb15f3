package io.harvesterhci.vgpu.model.pool;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What VMs want of the pools.
 *
 * @param waiting in the order in which they are served
 * @param bound by node: a type for each vGPU that the pods there ask for, whether the kubelet has given it yet or not
 * @param keepsWarm whether a VM is refused unless a vGPU of its type exists somewhere
 */
public record Demand(List<Request> waiting, Map<String, List<String>> bound, Nodes nodes, boolean keepsWarm) {
    /** The scheduler's rules, apart from vGPUs. */
    public interface Nodes {
        /** Why the VM could not run on the node, in words that name no other VM. */
        Optional<String> obstacle(Request request, String node);

        /** Counts the VM as being there from now on. */
        void assume(Request request, String node);
    }
}
