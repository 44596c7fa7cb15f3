package io.harvesterhci.vgpu.agent;

import io.harvesterhci.vgpu.api.Keys;
import io.harvesterhci.vgpu.api.SRIOVGPUDevice;
import io.harvesterhci.vgpu.host.DriverHealth;
import io.harvesterhci.vgpu.host.GpuHost;
import io.harvesterhci.vgpu.host.Hints;
import io.harvesterhci.vgpu.host.LastLook;
import io.harvesterhci.vgpu.host.XidLog;
import io.harvesterhci.vgpu.kube.Metadata;
import io.harvesterhci.vgpu.model.CardIntent;
import io.harvesterhci.vgpu.model.DriverReport;
import io.harvesterhci.vgpu.model.Finding;
import io.harvesterhci.vgpu.model.Gpu;
import io.harvesterhci.vgpu.model.PciAddress;
import io.harvesterhci.vgpu.model.Reason;
import io.harvesterhci.vgpu.model.Situation;
import io.harvesterhci.vgpu.model.VgpuType;
import io.harvesterhci.vgpu.model.Xids;
import java.util.List;
import java.util.Optional;

/** Puts together what sysfs, the kernel log and the driver's tools say of one card. */
final class CardObserver {
    private final PciAddress address;
    private final LastLook<Gpu> lastLook;
    private final XidLog xidLog;
    private final DriverWatch driver;
    private final DriverHealth driverHealth;

    /** Under vendor VFIO a type leaves sysfs when it no longer fits. */
    private List<VgpuType> seenTypes = List.of();

    CardObserver(
            PciAddress address, LastLook<Gpu> lastLook, XidLog xidLog, DriverWatch driver, DriverHealth driverHealth) {
        this.driverHealth = driverHealth;
        this.address = address;
        this.lastLook = lastLook;
        this.xidLog = xidLog;
        this.driver = driver;
    }

    Situation observe(CardObjects objects, CardIntent intent) {
        List<VgpuType> told = driver.view().known().map(DriverReport::types).orElse(List.of());
        Hints hints = new Hints(told.isEmpty() ? seenTypes : told, Intents.lastTypes(objects), intent.numbering());
        Gpu gpu = lastLook.take(hints, files -> new GpuHost(files).observe(address, hints));
        if (isAmiss(gpu)) {
            distrustLastLook();
        }
        seenTypes = gpu.supportedTypes();
        driver.notice(gpu, intent);
        // A card without vGPUs hears of the driver from the commands that it runs.
        Optional<Finding> failure =
                failure(objects.gpu()).or(() -> gpu.isEmpty() ? Optional.empty() : driverHealth.outage());
        return new Situation(failure.map(gpu::failedWith).orElse(gpu), driver.view(), intent);
    }

    /** For when the card may have changed in files that usually do not. */
    void distrustLastLook() {
        lastLook.forget();
    }

    private static boolean isAmiss(Gpu gpu) {
        return gpu.fault() != null
                || gpu.slots().stream().anyMatch(slot -> slot.problem() != null)
                || (gpu.hasVfs() && gpu.supportedTypes().isEmpty());
    }

    Xids xids() {
        return xidLog.of(address);
    }

    private Optional<Finding> failure(SRIOVGPUDevice object) {
        String cleared = Metadata.annotation(object, Keys.XID_CLEARED_ANNOTATION)
                .orElse("")
                .strip();
        return Optional.ofNullable(xids().lastFatal())
                .filter(fatal -> !fatal.stamp().equals(cleared))
                .map(fatal -> Reason.FATAL_XID.because("The kernel logged XID " + fatal.code() + ": \"" + fatal.text()
                        + "\". Reboot the node or reload the driver. If the card has recovered otherwise, annotate its"
                        + " SRIOVGPUDevice with " + Keys.XID_CLEARED_ANNOTATION + "=" + fatal.stamp() + "."));
    }
}
