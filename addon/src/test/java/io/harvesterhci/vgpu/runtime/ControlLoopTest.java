package io.harvesterhci.vgpu.runtime;

import java.util.concurrent.FutureTask;

class ControlLoopTest {
    private final ControlLoop<Node> loop = new ControlLoop<>("node", Scope.all(Node.class));
    private final Semaphore mayEnd = new Semaphore(0);
    private final List<String> started = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new ArrayList<>();

    @BeforeEach
    void open() {
        loop.open(node -> {
            started.add(node.getMetadata().getName());
            mayEnd.acquire();
            return Duration.ofSeconds(10);
        });
    }

    @Test
    void aPassCountsAsStuckOnlyWhileItRuns() throws Exception {
        Future<Optional<Long>> pass = start("node1");
        await().untilAsserted(() -> assertThat(loop.stuckFor(Duration.ZERO)).singleElement().asString().contains("node1"));
        assertThat(loop.stuckFor(Duration.ofHours(1))).isEmpty();

        mayEnd.release();

        assertThat(pass.get()).contains(10_001L);
        assertThat(loop.stuckFor(Duration.ZERO)).isEmpty();
    }

    @Test
    void passesForOneNameTakeTurnsAndOthersRunBesideThem() {
        Stream.of("same", "same", "other").forEach(this::start);
        await().until(() -> threads.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING) && started.size() >= 2);
        assertThat(started).containsExactlyInAnyOrder("same", "other");

        mayEnd.release(3);

        await().until(() -> started.size() == 3);
    }

    private Future<Optional<Long>> start(String name) {
        Node node = new NodeBuilder().withNewMetadata().withName(name).endMetadata().build();
        FutureTask<Optional<Long>> pass = new FutureTask<>(() -> loop.reconcile(node, null).getScheduleDelay());
        Thread thread = new Thread(pass);
        threads.add(thread);
        thread.start();
        return pass;
    }
}
