# Two layouts in the format of NVIDIA's vgpu-device-manager, for vgpu import.
version: v1
vgpu-configs:
  A10-4Q:
    - devices: all
      vgpu-devices: {A10-4Q: 6}
  A10-12Q:
    - devices: all
      vgpu-devices: {A10-12Q: 2}
