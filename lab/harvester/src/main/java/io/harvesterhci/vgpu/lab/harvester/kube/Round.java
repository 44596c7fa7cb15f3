package io.harvesterhci.vgpu.lab.harvester.kube;

import io.fabric8.kubernetes.client.KubernetesClientException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pass over some objects, in which a failure does not stop the rest. A later round tries again. */
public final class Round {
    private static final Logger LOG = LoggerFactory.getLogger(Round.class);

    private boolean failed;

    public void attempt(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            failed = true;
            if (!comesFromStaleCache(e)) {
                LOG.warn("{}", e.toString());
            }
        }
    }

    public boolean hasFailed() {
        return failed;
    }

    private static boolean comesFromStaleCache(RuntimeException failure) {
        return failure instanceof KubernetesClientException refusal
                && (refusal.getCode() == 409 || refusal.getCode() == 404);
    }
}
