image:
  # Where you pushed the image, or the name under which you imported it on the nodes.
  repository: harvester-vgpu
  # Empty for the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The KubeVirt object whose permittedHostDevices is kept.
kubevirt:
  namespace: harvester-system
  name: kubevirt

# The pod that runs NVIDIA's vGPU host driver. A node without one uses a driver that is installed on it.
driver:
  namespace: harvester-system
  selector: app=nvidia-driver-daemonset
  container: nvidia-driver-ctr
  # Exists in that container once the driver has loaded. Empty to go by the container's readiness alone.
  readyFile: /tmp/ready
  # The time limit of one driver command, in s or m.
  timeout: 2m

agent:
  # The node's root directory, under which sys, proc, dev/kmsg and an installed driver are found.
  hostRoot: /
  kubeletDir: /var/lib/kubelet
  # The longest time between two looks at sysfs, in s or m.
  rescanInterval: 10s
  # The XID errors in the kernel log that make a GPU's vGPUs unhealthy. Others are only counted.
  fatalXids: [48, 62, 64, 79, 95, 119, 120, 140]
  nodeSelector: {}
  affinity: {}
  # A tainted node's VMs need their vGPUs too.
  tolerations:
    - operator: Exists
  priorityClassName: system-node-critical
  resources:
    requests: {cpu: 20m, memory: 200Mi}
    limits: {memory: 384Mi}

manager:
  replicas: 2
  nodeSelector: {}
  # Empty to spread the replicas over nodes.
  affinity: {}
  tolerations: []
  priorityClassName: system-cluster-critical
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile: {type: RuntimeDefault}
  resources:
    requests: {cpu: 20m, memory: 200Mi}
    limits: {memory: 768Mi}

# error, warn, info or debug.
logLevel: info
