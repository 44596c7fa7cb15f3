package io.harvesterhci.vgpu.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class ControlLoopTest {
    @Test
    @SuppressWarnings("unchecked")
    void aPassCountsAsStuckOnlyWhileItRuns() throws Exception {
        ControlLoop<Node> loop = new ControlLoop<>("node", Scope.all(Node.class));
        Semaphore mayEnd = new Semaphore(0);
        loop.open(node -> {
            mayEnd.acquire();
            return Duration.ofSeconds(10);
        });
        Node node = new NodeBuilder()
                .withNewMetadata()
                .withName("node1")
                .endMetadata()
                .build();
        // The loop asks its context only whether the object has been deleted.
        Context<Node> context = (Context<Node>) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Context.class}, (proxy, method, arguments) -> false);
        FutureTask<Optional<Long>> pass =
                new FutureTask<>(() -> loop.reconcile(node, context).getScheduleDelay());

        new Thread(pass).start();
        await().untilAsserted(() -> assertThat(loop.stuckFor(Duration.ZERO))
                .singleElement()
                .asString()
                .contains("node1"));
        assertThat(loop.stuckFor(Duration.ofHours(1))).isEmpty();

        mayEnd.release();
        assertThat(pass.get()).contains(10_001L);
        assertThat(loop.stuckFor(Duration.ZERO)).isEmpty();
    }
}
