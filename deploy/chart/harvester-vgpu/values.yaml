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

# The nodes to take over from Harvester's pcidevices-controller; where that runs, the add-on only reports. "*" for every
# node, a label selector, or a list of selectors of which any may match. kubectl vgpu take-over and hand-back set it.
ownedNodes: ""

# PCI, USB and NIC passthrough on the nodes that are ours.
passthrough:
  # true, false, or auto: on in a Harvester cluster, and off elsewhere, where other operators may manage those devices.
  enabled: auto

admission:
  # Early refusals and warnings from the manager. While it is down, everything is admitted.
  webhooks: true
  # Rules that the API server enforces itself: valid addresses, and the limits on the agent and the manager.
  policies: true
  # That of the webhooks' certificate, in s, m, h or d.
  certificateLifetime: 90d

launcher:
  # Gives SYS_RESOURCE to the compute container of VMs with our devices, for KubeVirt versions that cannot lock memory without.
  sysResource: false

# Labels that describe each node's GPUs.
nodeLabels:
  enabled: true
  # nfd: the agent writes a file for Node Feature Discovery. manager: the manager sets them. auto: the file is written,
  # and the manager sets them on the nodes that Node Feature Discovery does not label.
  writer: auto
  # Where Node Feature Discovery reads such files, under agent.hostRoot.
  featureDir: /etc/kubernetes/node-feature-discovery/features.d
  # Adds a NodeFeatureRule for GPU families and extended resources. Node Feature Discovery must be installed.
  rule: false

# Totals in each Node's capacity and allocatable.
nodeResources:
  enabled: true
  # GPU and RDMA. NAME switches one on, -NAME off, and "*" all that are not named.
  plugins: ["*"]

# RDMA NICs in each VGPUNode, VMs that ask to be near one, and a VM's vGPUs on one NUMA node.
topology:
  enabled: true

# Pools may lend spare vGPUs to VMs that are stopped when the room is needed.
reclaim:
  enabled: true
  # How long a GPU must not be shareable before its reclaimed VMs are stopped, in s or m.
  evictAfter: 15s

# Agent and manager always serve /metrics. These need the Prometheus operator.
metrics:
  serviceMonitor: false
  alerts: false
  # Those by which your Prometheus selects the ServiceMonitor and the rules.
  labels: {}

# The pod that runs NVIDIA's vGPU host driver. A node without one uses a driver that is installed on it.
driver:
  namespace: harvester-system
  selector: app=nvidia-driver-daemonset
  container: nvidia-driver-ctr
  # The agent may enter only pods whose name starts so. Empty for nvidia-driver- with the selector above, else for any.
  podPrefix: ""
  # The Harvester Addon that runs it, which cannot be switched off under VMs. Empty for none.
  addon: nvidia-driver-toolkit
  # Exists in that container once the driver has loaded. Empty to go by the container's readiness alone.
  readyFile: /tmp/ready
  # The time limit of one driver command, in s or m.
  timeout: 2m

agent:
  # The node's root directory, under which sys, proc, dev/kmsg and an installed driver are found.
  hostRoot: /
  # The kubelet's --root-dir, which holds pod-resources.
  kubeletDir: /var/lib/kubelet
  # Empty for device-plugins in kubeletDir. A kubelet with another --root-dir keeps /var/lib/kubelet/device-plugins.
  devicePluginDir: ""
  # The longest time between two looks at sysfs, in s or m.
  rescanInterval: 10s
  # The XID errors in the kernel log that make a GPU's vGPUs unhealthy. Others are only counted.
  # Unless the list is empty, so does an XID 154 that asks for a recovery.
  fatalXids: [48, 62, 64, 79, 95, 110, 119, 120, 136, 140, 143, 155, 156, 158]
  nodeSelector: {}
  affinity: {}
  # A tainted node's VMs need their vGPUs too.
  tolerations:
    - operator: Exists
  priorityClassName: system-node-critical
  resources:
    requests: {cpu: 20m, memory: 160Mi}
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
