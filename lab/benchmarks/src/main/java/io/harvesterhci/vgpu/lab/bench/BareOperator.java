package io.harvesterhci.vgpu.lab.bench;

import io.fabric8.kubernetes.client.ConfigBuilder;
import io.harvesterhci.vgpu.api.VGPUDevice;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import java.util.concurrent.CompletableFuture;

/**
 * The baseline of {@link Footprint}: the operator SDK with one controller that does nothing. It prints a line at its
 * first pass.
 */
public final class BareOperator implements Reconciler<VGPUDevice> {
    private final CompletableFuture<Void> firstPass = new CompletableFuture<>();

    public static void main(String[] arguments) throws InterruptedException {
        BareOperator reconciler = new BareOperator();
        Operator operator =
                new Operator(settings -> settings.withKubernetesClient(Lab.clientOf(new ConfigBuilder().build()))
                        .withConcurrentReconciliationThreads(4));
        operator.register(reconciler);
        operator.start();
        reconciler.firstPass.join();
        System.out.println("Started");
        Thread.currentThread().join();
    }

    @Override
    public UpdateControl<VGPUDevice> reconcile(VGPUDevice slot, Context<VGPUDevice> context) {
        firstPass.complete(null);
        return UpdateControl.noUpdate();
    }
}
