package io.harvesterhci.vgpu.deviceplugin;

/** A device that the kubelet has given to a pod. */
public record Assignment(String namespace, String pod, String resourceName, String deviceId) {}
