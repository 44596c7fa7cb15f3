# A VM with one vGPU. Add your disks and networks.
apiVersion: kubevirt.io/v1
kind: VirtualMachine
metadata:
  name: desktop
spec:
  # Always and RerunOnFailure start the VM again after its node has rebooted.
  runStrategy: Always
  template:
    spec:
      domain:
        memory:
          guest: 128Mi
        devices:
          gpus:
            # deviceName picks the type. The name is only a label inside the VM.
            - name: gpu1
              deviceName: nvidia.com/NVIDIA_A2-4Q
