# Every A2 keeps two 4Q vGPUs, and makes more, or 4C ones, when VMs ask for them.
apiVersion: vgpu.harvesterhci.io/v1alpha1
kind: VGPUPool
metadata:
  name: desktops
spec:
  vgpus:
    - {type: A2-4Q, count: 2}
  onDemand:
    types: [A2-4Q, A2-4C]
    releaseAfter: 10m
