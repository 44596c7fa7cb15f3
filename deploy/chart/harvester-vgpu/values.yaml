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

# A label selector for the nodes to take over from Harvester's pcidevices-controller, which is then kept off them.
# For every GPU node: sriovgpu.harvesterhci.io/driver-needed=true. Where that controller runs, the add-on only reports.
ownedNodes: ""

admission:
  # Early refusals and warnings from the manager. While it is down, everything is admitted.
  webhooks: true
  # Rules that the API server enforces itself: valid addresses, and the limits on the agent and the manager.
  policies: true
  # That of the webhooks' certificate, in s, m, h or d.
  certificateLifetime: 90d

launcher:
  # Gives SYS_RESOURCE to the compute container of VMs with vGPUs, for KubeVirt versions that cannot lock memory without.
  sysResource: false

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
