# The VMs of this namespace may have one 4Q vGPU between them.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: vgpus
spec:
  hard:
    requests.nvidia.com/NVIDIA_A2-4Q: 1
