package io.harvesterhci.vgpu.lab.e2e;

import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Copies the lab's logs as soon as a test has failed, before anything is cleared up. */
final class KeepLogsOfFailures implements AfterTestExecutionCallback {
    @Override
    public void afterTestExecution(ExtensionContext context) {
        if (context.getExecutionException().isPresent()) {
            String test = context.getRequiredTestClass().getSimpleName() + "."
                    + context.getRequiredTestMethod().getName();
            Lab.attempt(
                    "logs", Lab.DIRECTORY.resolve("target/logs").resolve(test).toString());
        }
    }
}
