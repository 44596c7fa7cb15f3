package io.harvesterhci.vgpu.lab.harvester.stock.host;

import java.nio.file.Path;
import java.util.List;

/** A PCI function. */
public final class PciFunction extends SysfsEntry {
    PciFunction(Path directory) {
        super(directory);
    }

    public String address() {
        return name();
    }

    public boolean isNvidia() {
        return id("vendor").equals("10de");
    }

    public boolean supportsSriov() {
        return has("sriov_vf_device") && !read("sriov_vf_device").equals("0");
    }

    public boolean isVf() {
        return has("physfn");
    }

    public String parentAddress() {
        return link("physfn");
    }

    public List<String> vfAddresses() {
        return children(".").stream()
                .filter(name -> name.startsWith("virtfn"))
                .map(this::link)
                .sorted()
                .toList();
    }

    /** The class and the subclass. */
    public String classId() {
        return id("class").substring(0, 4);
    }

    /** A hexadecimal attribute without its prefix. */
    public String id(String file) {
        return read(file).replaceFirst("^0x", "");
    }
}
