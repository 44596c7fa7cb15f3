package io.harvesterhci.vgpu.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that the checker can fail: the campaign is run on a copy of the product with one class broken on purpose. */
@Tag("slow")
@Tag("background")
class SabotageTest {
    private static final Path SOURCES = Path.of("src/main/java/io/harvesterhci/vgpu");
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    Path broken;

    @Test
    void skippingTheHolderCheckIsCaught() throws Exception {
        replace("core/gpu/plan/SlotPlanner.java", "\\.holdOn\\(vgpu\\)", "$0.filter(hold -> false)");

        assertThat(firstFailure(1, false))
                .startsWith("Promise 1 is broken")
                .containsAnyOf("was taken from", "and it was removed");
    }

    @Test
    void creatingBeforePermittingIsCaught() throws Exception {
        replace(
                "core/gpu/plan/SlotPlanner.java",
                "permitWait\\(ServedType type\\) \\{",
                "$0 if (true) return Optional.empty();");

        assertThat(firstFailure(1, false)).startsWith("Promise 1 is broken").endsWith("was not permitted");
    }

    /** As Harvester's own controller does: a vGPU that the status has counts as there, whatever the host shows. */
    @Test
    void trustingTheStoredStatusIsCaught() throws Exception {
        replace("agent/gpu/reconcile/GpuReconciler.java", "Optional<GpuSnapshot> snapshot = look\\(pass\\);", """
            $0
            if (snapshot.filter(seen -> seen.objects().slots().entrySet().stream().anyMatch(slot ->
                    slot.getValue().getStatus() != null
                    && slot.getValue().getSpec().wantedType()
                        .filter(type -> type.equals(slot.getValue().getStatus().configureVGPUTypeName())).isPresent()
                    && seen.gpu().slot(slot.getKey()).map(found -> found.vgpu()).isEmpty())).isPresent()) return;
            """);

        assertThat(firstFailure(3, false)).startsWith("Promise 3 is broken");
    }

    @Test
    void releasingAHeldFunctionIsCaught() throws Exception {
        replace("core/passthrough/plan/ClaimPlanner.java", "usage\\.hold\\(\\)", "Optional.empty()");

        assertThat(firstFailure(1, true))
                .startsWith("Promise 1 is broken")
                .containsAnyOf("was taken from default_whole-", "and it was removed");
    }

    @Test
    void ignoringWhatTheHostNeedsIsCaught() throws Exception {
        replace(
                "core/passthrough/plan/ClaimState.java",
                "served && use\\.kind\\(\\) == HostUse\\.Kind\\.VOLUME",
                "use.kind() != HostUse.Kind.PARENT");

        assertThat(firstFailure(1, true)).startsWith("Promise 1 is broken").contains("was taken from the host's");
    }

    @Test
    void recuttingANicUnderAVmIsCaught() throws Exception {
        replace("core/passthrough/plan/NicPlanner.java", "whyVfsMustStay\\.get\\(\\)", "Optional.empty()");

        assertThat(firstFailure(1, true)).startsWith("Promise 1 is broken").endsWith("by a write to sriov_numvfs");
    }

    /** As Harvester's own controller does. */
    @Test
    void knowingAUsbDeviceByItsPathIsCaught() throws Exception {
        replace(
                "core/passthrough/plan/UsbIdentity.java",
                "rule\\.test\\(known, device\\)",
                "known.devicePath == null ? $0 : device.devicePath().equals(known.devicePath)");

        assertThat(firstFailure(3, true))
                .startsWith("Promise 3 is broken")
                .contains("has not one object for a USB device");
    }

    private void replace(String file, String pattern, String replacement) throws IOException {
        String source = Files.readString(SOURCES.resolve(file));
        assertThat(source).containsPattern(pattern);
        Path copy = Files.writeString(
                broken.resolve(Path.of(file).getFileName()), source.replaceFirst(pattern, replacement));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                CLASS_PATH,
                                "-d",
                                broken.toString(),
                                copy.toString()))
                .isZero();
    }

    private String firstFailure(int promise, boolean withPassthrough) throws IOException, ReflectiveOperationException {
        List<URL> path = new ArrayList<>(List.of(broken.toUri().toURL()));
        for (String entry : CLASS_PATH.split(File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            Method search = loader.loadClass(Campaign.class.getName())
                    .getDeclaredMethod("firstFailure", int.class, boolean.class);
            search.setAccessible(true);
            return (String) search.invoke(null, promise, withPassthrough);
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
    }
}
