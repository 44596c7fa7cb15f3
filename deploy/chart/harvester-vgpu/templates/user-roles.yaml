# For people. The chart binds neither.
{{- range $role := list "viewer" "admin" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "vgpu.metadata" (list $ $role) | nindent 2 }}
rules:
  - apiGroups: [devices.harvesterhci.io]
    resources: [sriovgpudevices, vgpudevices, migconfigurations]
    verbs: [get, list, watch{{ if eq $role "admin" }}, create, update, patch, delete{{ end }}]
  {{- if include "vgpu.passthrough" $ }}
  - apiGroups: [devices.harvesterhci.io]
    resources: [pcideviceclaims, usbdeviceclaims]
    verbs: [get, list, watch{{ if eq $role "admin" }}, create, update, patch, delete{{ end }}]
  - apiGroups: [devices.harvesterhci.io]
    resources: [pcidevices, usbdevices, sriovnetworkdevices]
    verbs: [get, list, watch{{ if eq $role "admin" }}, update, patch, delete{{ end }}]
  {{- end }}
  - apiGroups: [vgpu.harvesterhci.io]
    resources: [vgpupools]
    verbs: [get, list, watch{{ if eq $role "admin" }}, create, update, patch, delete{{ end }}]
  - apiGroups: [vgpu.harvesterhci.io]
    resources: [vgpunodes, vgpucapacities]
    verbs: [get, list, watch]
  # To be told that a node is down, cordoned or has rebooted.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
{{- end }}
