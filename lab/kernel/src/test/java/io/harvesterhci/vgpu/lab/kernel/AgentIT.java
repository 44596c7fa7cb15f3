package io.harvesterhci.vgpu.lab.kernel;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The agent's image on a real kernel, against the lab's API server. A start is slow, so the tests are one story. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class AgentIT {
    private GuestNode node;
    private boolean failed;

    @RegisterExtension
    final AfterTestExecutionCallback notesFailure =
            context -> failed |= context.getExecutionException().isPresent();

    @BeforeAll
    void start(@TempDir Path directory) throws IOException {
        node = new GuestNode(directory);
        node.boot("iommu");
        node.startAgent();
    }

    @BeforeEach
    void skipAfterAFailure() {
        assumeFalse(failed, "an earlier part of the story has failed");
    }

    @AfterEach
    void keepTheAgentsLogAndWhatIsStuckInTheKernel(TestInfo test) throws IOException {
        Files.writeString(
                Files.createDirectories(Guest.LOGS)
                        .resolve(test.getTestMethod().orElseThrow().getName() + ".log"),
                node.guest.run(
                        "cat /run/agent.log; grep -ls '^State:.D' /proc/[0-9]*/task/*/status | sed s/status/stack/"
                                + " | xargs -r tail -n 12 || true"));
    }

    @AfterAll
    void stop() throws IOException {
        if (node != null) {
            node.close();
        }
    }

    @Nested
    @Order(1)
    class Vgpus extends VgpuScenarios {
        Vgpus() {
            super(node);
        }
    }

    @Nested
    @Order(2)
    class Passthrough extends PassthroughScenarios {
        Passthrough() {
            super(node);
        }
    }

    @Nested
    @Order(3)
    class Boots extends BootScenarios {
        Boots() {
            super(node);
        }
    }
}
