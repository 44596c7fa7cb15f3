groups:
  - name: harvester-vgpu
    rules:
      - alert: VGPUManagerDown
        expr: absent(vgpu_manager_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No vGPU manager leads, so pools and permits stand still. Run kubectl vgpu doctor."
      - alert: VGPUAgentDown
        expr: up{job="harvester-vgpu-metrics", container="agent"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The vGPU agent on {{ $labels.node }} does not answer, so no VM gets a vGPU there."
      - alert: VGPULost
        expr: vgpu_vm_lost > 0
        labels: {severity: critical}
        annotations:
          summary: "VM {{ $labels.vm_namespace }}/{{ $labels.vm }} has lost a vGPU ({{ $labels.reason }}). Run kubectl vgpu why -n {{ $labels.vm_namespace }} {{ $labels.vm }}."
      - alert: VGPUCardFault
        expr: vgpu_gpu_fault == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} on {{ $labels.node }} says {{ $labels.reason }}. Run kubectl vgpu doctor."
      - alert: VGPUDeviceFault
        expr: vgpu_device_fault == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.device }} says {{ $labels.reason }}. Run kubectl vgpu doctor."
      - alert: VGPUUnhealthy
        expr: vgpu_node_vgpus{state="unhealthy"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of {{ $labels.type }} on {{ $labels.node }} are unhealthy."
      - alert: VGPUNotRestored
        expr: vgpu_restore_pending > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} vGPUs of GPU {{ $labels.gpu }} on {{ $labels.node }} have not come back."
      - alert: VGPUDriverCommandsFailing
        expr: increase(vgpu_driver_failures_total[15m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "The driver on {{ $labels.node }} keeps failing with {{ $labels.reason }}."
      - alert: VGPUVMsWaiting
        expr: vgpu_waiting_vms > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} VMs wait for {{ $labels.type }}. Run kubectl vgpu status."
      - alert: VGPUPoolNotReady
        expr: vgpu_pool_ready == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "VGPUPool {{ $labels.pool }} does not have its layout. Run kubectl vgpu doctor."
