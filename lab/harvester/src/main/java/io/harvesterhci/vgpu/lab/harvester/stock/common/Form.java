package io.harvesterhci.vgpu.lab.harvester.stock.common;

import java.util.Arrays;
import java.util.Locale;

/** The releases of stock that behave differently. */
public enum Form {
    V1_5_0("v1.5.0"),
    V1_7("v1.7.1"),
    V1_8("v1.8.1");

    private final String tag;

    Form(String tag) {
        this.tag = tag;
    }

    public static Form ofTag(String tag) {
        return Arrays.stream(values())
                .filter(form -> form.tag.equals(tag))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no stand-in for stock " + tag));
    }

    public boolean isAtLeast(Form other) {
        return compareTo(other) >= 0;
    }

    /** Whether a vGPU is a claimed PCI device under vendor VFIO, and not an mdev. */
    public boolean usesClaims() {
        return isAtLeast(V1_8);
    }

    public DeviceList vgpuList() {
        return usesClaims() ? DeviceList.HOST_DEVICES : DeviceList.GPUS;
    }

    public String resourceName(String type) {
        String name = type.strip().replaceAll("[/.]|\\s+", "_");
        return "nvidia.com/" + (this == V1_5_0 ? name.toUpperCase(Locale.ROOT) : name);
    }
}
