package io.harvesterhci.vgpu;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter().importPath("target/classes");
    private static final String[] LOGIC = {
        "..vgpu.model..",
        "..vgpu.kube..",
        "..vgpu.features..",
        "..vgpu.agent..",
        "..vgpu.manager..",
        "..vgpu.admission..",
        "..vgpu.view..",
        "..vgpu.form..",
        "..vgpu.metrics.."
    };

    @Test
    void theModelIsPure() {
        classes()
                .that()
                .resideInAPackage("..vgpu.model..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "..vgpu.model..", "java.lang..", "java.util..", "java.nio.charset", "org.jspecify..", "")
                .check(PRODUCT);
    }

    @Test
    void theHostKnowsNothingOfKubernetes() {
        noClasses()
                .that()
                .resideInAPackage("..vgpu.host..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.fabric8..", "..vgpu.api..", "..vgpu.kube..")
                .check(PRODUCT);
    }

    @Test
    void agentAndManagerDoNotKnowEachOther() {
        slices().matching("io.harvesterhci.vgpu.(agent|manager)..")
                .should()
                .notDependOnEachOther()
                .check(PRODUCT);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.harvesterhci.vgpu.(*)..")
                .should()
                .beFreeOfCycles()
                .check(PRODUCT);
    }

    @Test
    void theLogicHasNoSdkClientThreadFileOrWallClock() {
        noClasses()
                .that()
                .resideInAnyPackage(LOGIC)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.javaoperatorsdk..", "io.grpc..", "java.nio.file..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(
                        KubernetesClient.class,
                        Thread.class,
                        Executors.class,
                        CompletableFuture.class,
                        System.class,
                        Clock.class)
                .orShould()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(InstantSource.class, "system")
                .check(PRODUCT);
    }
}
