package io.harvesterhci.vgpu.lab.harvester.stock;

/** A device for the kubelet. */
record Offer(String resource, String id, String iommuGroup) {}
