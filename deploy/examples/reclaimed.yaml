# Regular VMs get A2-4Q on demand. While they leave room, it is lent as nvidia.com/NVIDIA_A2-4Q-reclaimed.
apiVersion: vgpu.harvesterhci.io/v1alpha1
kind: VGPUPool
metadata:
  name: desktops
spec:
  onDemand:
    types: [A2-4Q]
  reclaimed:
    onDemand:
      types: [A2-4Q]
