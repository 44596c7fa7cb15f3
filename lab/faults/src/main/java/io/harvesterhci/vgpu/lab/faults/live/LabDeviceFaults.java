package io.harvesterhci.vgpu.lab.faults.live;

import io.harvesterhci.vgpu.lab.faults.DeviceAdministrator;
import io.harvesterhci.vgpu.lab.faults.Devices;
import io.harvesterhci.vgpu.lab.faults.Dice;
import io.harvesterhci.vgpu.lab.faults.Vandal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The lab's faults that strike whole devices. */
record LabDeviceFaults(LabSite site, Dice dice) {
    Map<String, Supplier<Optional<Runnable>>> kinds(DeviceAdministrator administrator, Vandal vandal) {
        return Map.of(
                "USB device replugged",
                this::replug,
                "bind fails",
                this::refuseBinds,
                "function unbound from outside",
                () -> LabFaults.once(unbindOne().isPresent()),
                "drive mounted by the host",
                this::mount,
                "device's object deleted",
                () -> LabFaults.once(vandal.deleteADevicesObject()),
                "VM races a claim's release",
                () -> LabFaults.once(administrator.raceARelease()));
    }

    /** It comes back in another port. */
    private Optional<Runnable> replug() {
        return dice.any(site.nodes.stream()
                        .flatMap(node -> node.host().devices().usb().stream().map(usb -> Map.entry(node, usb)))
                        .toList())
                .map(found -> {
                    Devices.Usb usb = found.getValue();
                    String port = usb.port().equals("1-1") ? "1-5" : "1-1";
                    found.getKey().sim("usb-unplug " + usb.port());
                    return () -> found.getKey().sim("usb-plug " + port + " " + usb.serial());
                });
    }

    /** The agent's bind is the one that follows an outsider's unbind. */
    private Optional<Runnable> refuseBinds() {
        return aFunction(Devices.Function::isPassedThrough).map(found -> {
            Runnable end = LabFaults.switchOn(found.getKey(), "fault bind-busy");
            unbind(found);
            return end;
        });
    }

    private Optional<Map.Entry<LabNode, String>> unbindOne() {
        return aFunction(Devices.Function::isPassedThrough).filter(LabDeviceFaults::unbind);
    }

    private static boolean unbind(Map.Entry<LabNode, String> function) {
        return LabFaults.tell(function.getKey(), "bind " + function.getValue() + " none");
    }

    /** Only a drive without a claim: a mount in the instant before an unbind is one that no agent could see. */
    private Optional<Runnable> mount() {
        List<String> claims = site.list("PCIDeviceClaim").stream()
                .map(claim -> claim.at("/spec/nodeName").asText() + " "
                        + claim.at("/spec/address").asText())
                .toList();
        return aFunction(function -> function.isDrive() && !function.isPassedThrough())
                .filter(drive -> !claims.contains(drive.getKey().name() + " " + drive.getValue()))
                .filter(drive -> LabFaults.tell(drive.getKey(), "mount " + drive.getValue() + " " + Vandal.MOUNT_POINT))
                .map(drive -> () -> LabFaults.tell(drive.getKey(), "unmount " + drive.getValue()));
    }

    /** Its node and its address. */
    private Optional<Map.Entry<LabNode, String>> aFunction(Predicate<Devices.Function> wanted) {
        return dice.any(site.nodes.stream()
                .flatMap(node -> node.host().devices().functions().stream()
                        .filter(function -> function.isFitted() && wanted.test(function))
                        .map(function -> Map.entry(node, function.address())))
                .toList());
    }
}
