package io.harvesterhci.vgpu.lab.simulator;

import io.harvesterhci.vgpu.lab.simulator.Errno.Code;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The PCI drivers that are loaded, and the kernel's rules for which of them gets a function. */
final class PciDrivers {
    static final String VFIO = "vfio-pci";
    static final String BRIDGE = "pcieport";

    private static final Pattern ID = Pattern.compile("(?:0x)?(\\p{XDigit}{1,4}) +(?:0x)?(\\p{XDigit}{1,4})\\s*");

    private final Machine machine;

    /** In the order of their loading, which is the order in which they are asked. */
    private final Map<String, Set<String>> addedIdsByDriver = new LinkedHashMap<>();

    PciDrivers(Machine machine) {
        this.machine = machine;
    }

    /** Whether a function on this driver keeps VMs out of its IOMMU group. */
    static boolean usesDma(@Nullable String driver) {
        return driver != null && !Set.of(VFIO, BRIDGE, "pci-stub").contains(driver);
    }

    Set<String> loaded() {
        return addedIdsByDriver.keySet();
    }

    /** Binds nothing. */
    void register(String driver) {
        addedIdsByDriver.putIfAbsent(driver, new HashSet<>());
    }

    void unregister(String driver) {
        addedIdsByDriver.remove(driver);
    }

    void load(String driver) {
        if (!loaded().contains(driver)) {
            register(driver);
            offerAllTo(driver, "modprobe " + driver);
        }
    }

    /** Finds a new function a driver. Its own is loaded only if none takes it, as udev would. */
    void welcome(PciDevice device) {
        if (device.hostDriver != null) {
            register(device.hostDriver);
        }
        offer(device);
    }

    void writeBind(String driver, String text) throws Errno {
        PciDevice device = named(text);
        Errno.throwIf(!matches(driver, device), Code.ENODEV);
        machine.waitWhile(device::isLocked);
        Errno.throwIf(device.driver != null, Code.EBUSY);
        Optional<Code> refusal = refusal(driver, device);
        if (refusal.isPresent()) {
            throw new Errno(refusal.get());
        }
        device.attach(machine, driver);
        journalBind(device);
    }

    /** It succeeds even if no driver takes the function, unless a VM has its group. */
    void writeProbe(String text) throws Errno {
        PciDevice device = named(text);
        machine.waitWhile(device::isLocked);
        if (device.driver != null) {
            return;
        }
        Errno.throwIf(driversFor(device).limit(1).anyMatch(driver -> isShutOut(driver, device)), Code.EINVAL);
        if (offer(device)) {
            journalBind(device);
        }
    }

    void writeNewId(String driver, String text) throws Errno {
        String pair = pair(text);
        boolean isItsOwn = machine.devices()
                .anyMatch(device ->
                        driver.equals(device.hostDriver) && device.ids.pair().equals(pair));
        Errno.throwIf(isItsOwn || !addedIds(driver).add(pair), Code.EEXIST);
        offerAllTo(driver, "new_id " + driver + " " + pair);
    }

    void writeRemoveId(String driver, String text) throws Errno {
        String pair = pair(text);
        Errno.throwIf(!addedIds(driver).remove(pair), Code.ENODEV);
        machine.changed("remove_id " + driver + " " + pair);
    }

    PciDevice named(String text) throws Errno {
        return machine.device(text.strip()).orElseThrow(() -> new Errno(Code.ENODEV));
    }

    void journalBind(PciDevice device) {
        machine.changed("bind " + device.id() + " " + device.driver);
    }

    private boolean offer(PciDevice device) {
        Optional<String> taker = driversFor(device)
                .filter(driver -> refusal(driver, device).isEmpty())
                .findFirst();
        taker.ifPresent(driver -> device.attach(machine, driver));
        return taker.isPresent();
    }

    private void offerAllTo(String driver, String event) {
        List<PciDevice> taken = machine.devices()
                .filter(device -> device.driver == null && matches(driver, device))
                .filter(device -> refusal(driver, device).isEmpty())
                .toList();
        taken.forEach(device -> device.attach(machine, driver));
        machine.changed(event);
        taken.forEach(this::journalBind);
    }

    private Stream<String> driversFor(PciDevice device) {
        return List.copyOf(loaded()).stream().filter(driver -> matches(driver, device));
    }

    private boolean matches(String driver, PciDevice device) {
        if (device.override != null) {
            return device.override.equals(driver);
        }
        return driver.equals(device.hostDriver) || addedIds(driver).contains(device.ids.pair());
    }

    private Optional<Code> refusal(String driver, PciDevice device) {
        if (isShutOut(driver, device)
                || machine.find(device.id()).filter(card -> card.locked).isPresent()) {
            return Optional.of(Code.EBUSY);
        }
        if (!driver.equals(VFIO)) {
            boolean fails = !driver.equals(device.hostDriver) || machine.strikes(Fault.HOST_DRIVER_FAILS);
            return fails ? Optional.of(Code.EIO) : Optional.empty();
        }
        if (device.ids.isBridge() || machine.has(Fault.NO_IOMMU)) {
            return Optional.of(Code.EINVAL);
        }
        return machine.strikes(Fault.BIND_BUSY) ? Optional.of(Code.EBUSY) : Optional.empty();
    }

    private boolean isShutOut(String driver, PciDevice device) {
        return usesDma(driver) && machine.groupOf(device).anyMatch(member -> member.holder != null);
    }

    private Set<String> addedIds(String driver) {
        return addedIdsByDriver.getOrDefault(driver, Set.of());
    }

    private static String pair(String text) throws Errno {
        Matcher id = ID.matcher(text);
        Errno.throwIf(!id.matches(), Code.EINVAL);
        return "%04x:%04x".formatted(Integer.parseInt(id.group(1), 16), Integer.parseInt(id.group(2), 16));
    }
}
