{{ include "vgpu.account" (list . "manager") }}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - migconfigurations.devices.harvesterhci.io
      - sriovgpudevices.devices.harvesterhci.io
      - vgpudevices.devices.harvesterhci.io
      - vgpunodes.vgpu.harvesterhci.io
    verbs: [create, patch]
  - apiGroups: [devices.harvesterhci.io]
    resources: [sriovgpudevices, vgpudevices, migconfigurations]
    verbs: [list, watch]
  - apiGroups: [vgpu.harvesterhci.io]
    resources: [vgpunodes]
    verbs: [list, watch]
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines, virtualmachineinstances]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
{{ include "vgpu.role" (list . "manager" "kubevirt" .Values.kubevirt.namespace) }}
  - apiGroups: [kubevirt.io]
    resources: [kubevirts]
    verbs: [list, watch]
  - apiGroups: [kubevirt.io]
    resources: [kubevirts]
    resourceNames: [{{ .Values.kubevirt.name | quote }}]
    verbs: [get, patch]
---
{{ include "vgpu.role" (list . "manager" "lease" .Release.Namespace) }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [harvester-vgpu-manager]
    verbs: [get, update, patch]
