{{ include "vgpu.account" (list . "agent") }}
  - apiGroups: [devices.harvesterhci.io]
    resources: [sriovgpudevices, vgpudevices, migconfigurations]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [devices.harvesterhci.io]
    resources: [sriovgpudevices/status, vgpudevices/status, migconfigurations/status]
    verbs: [update]
  - apiGroups: [vgpu.harvesterhci.io]
    resources: [vgpunodes]
    verbs: [list, watch, create]
  - apiGroups: [vgpu.harvesterhci.io]
    resources: [vgpunodes/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list, watch]
  {{- if include "vgpu.passthrough" . }}
  - apiGroups: [devices.harvesterhci.io]
    resources: [pcidevices, usbdevices, sriovnetworkdevices]
    verbs: [get, list, watch, create, patch, delete]
  # Some API servers let only those who may delete an object give it an owner. The agent's policy forbids the deletion.
  - apiGroups: [devices.harvesterhci.io]
    resources: [pcideviceclaims, usbdeviceclaims]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [devices.harvesterhci.io]
    resources: [pcidevices/status, usbdevices/status, sriovnetworkdevices/status, pcideviceclaims/status, usbdeviceclaims/status]
    verbs: [update]
  # To know the host's uplinks and Longhorn's disks, on a cluster that has those kinds.
  - apiGroups: [network.harvesterhci.io]
    resources: [vlanconfigs]
    verbs: [list, watch]
  - apiGroups: [longhorn.io]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [vlanconfigs.network.harvesterhci.io, nodes.longhorn.io]
    verbs: [list, watch]
  {{- end }}
---
{{ include "vgpu.role" (list . "agent" "events" "default") }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
{{ include "vgpu.role" (list . "agent" "kubevirt" .Values.kubevirt.namespace) }}
  - apiGroups: [kubevirt.io]
    resources: [kubevirts]
    verbs: [list, watch]
---
{{ include "vgpu.role" (list . "agent" "driver" .Values.driver.namespace) }}
  - apiGroups: [""]
    resources: [pods]
    verbs: [get]
  # An exec over WebSocket is a GET; from Kubernetes 1.35 it needs create as well.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
