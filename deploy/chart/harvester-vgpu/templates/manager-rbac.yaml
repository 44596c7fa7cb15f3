{{ include "vgpu.account" (list . "manager") }}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - migconfigurations.devices.harvesterhci.io
      - sriovgpudevices.devices.harvesterhci.io
      - vgpudevices.devices.harvesterhci.io
      - vgpucapacities.vgpu.harvesterhci.io
      - vgpunodes.vgpu.harvesterhci.io
      - vgpupools.vgpu.harvesterhci.io
    verbs: [get, create, patch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - nodes.devices.harvesterhci.io
      - pcideviceclaims.devices.harvesterhci.io
      - pcidevices.devices.harvesterhci.io
      - sriovnetworkdevices.devices.harvesterhci.io
      - usbdeviceclaims.devices.harvesterhci.io
      - usbdevices.devices.harvesterhci.io
    verbs: [list, watch{{ if include "vgpu.passthrough" . }}, get, create, patch{{ end }}]
  # To clear away those of a deleted node, and the finalizers that no pod of pcidevices will remove.
  - apiGroups: [devices.harvesterhci.io]
    resources: [nodes, sriovnetworkdevices, usbdevices]
    verbs: [list, watch, delete]
  - apiGroups: [devices.harvesterhci.io]
    resources: [usbdeviceclaims]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [devices.harvesterhci.io]
    resources: [sriovgpudevices, vgpudevices, migconfigurations]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [devices.harvesterhci.io]
    resources: [pcidevices, pcideviceclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [devices.harvesterhci.io]
    resources: [pcidevices/status, pcideviceclaims/status]
    verbs: [get, update, patch]
  - apiGroups: [vgpu.harvesterhci.io]
    resources: [vgpunodes]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [vgpu.harvesterhci.io]
    resources: [vgpupools]
    verbs: [list, watch]
  # While there is no permit list, to see the devices of stopped VMs.
  - apiGroups: [instancetype.kubevirt.io]
    resources: [virtualmachineinstancetypes, virtualmachineclusterinstancetypes]
    verbs: [get]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get]
  - apiGroups: [vgpu.harvesterhci.io]
    resources: [vgpucapacities]
    verbs: [list, watch, create, delete]
  - apiGroups: [vgpu.harvesterhci.io]
    resources: [vgpupools/status, vgpucapacities/status]
    verbs: [update]
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines, virtualmachineinstances]
    verbs: [get, list, watch, patch]
  {{- if eq (include "vgpu.feature" (list . "reclaim")) "true" }}
  - apiGroups: [kubevirt.io]
    resources: [virtualmachineinstances]
    verbs: [delete]
  # An evicted VM under RerunOnFailure gets the requests that KubeVirt's own restart makes, or it would stay off.
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines/status]
    verbs: [patch]
  {{- end }}
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list, watch]
  # Also without ownedNodes, for the nodes that are still being handed back, if a policy limits it to the affinity.
  {{- if or .Values.ownedNodes (include "vgpu.isOn" (list . "policies")) }}
  - apiGroups: [apps]
    resources: [daemonsets]
    resourceNames: [harvester-pcidevices-controller]
    verbs: [get, patch]
  {{- end }}
  {{- if include "vgpu.isOn" (list . "webhooks") }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [harvester-vgpu-webhook]
    verbs: [get, list, watch, patch]
  - apiGroups: [harvesterhci.io]
    resources: [settings]
    resourceNames: [upgrade-config]
    verbs: [get]
  {{- end }}
  # For its own scheduling gate and annotations, and for stuck launchers. Only a policy can limit it to those.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch{{ if include "vgpu.isOn" (list . "policies") }}, get, patch, delete{{ end }}]
  # No vGPU is made, and no VM evicted, for a VM that its volumes keep off the node.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [get, patch]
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
{{- if include "vgpu.isOn" (list . "webhooks") }}
---
{{ include "vgpu.role" (list . "manager" "certificate" .Release.Namespace) }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [harvester-vgpu-webhook]
    verbs: [get, list, watch, patch]
---
{{ include "vgpu.role" (list . "manager" "driver" .Values.driver.namespace) }}
  # To keep a rolling update of the driver going past the nodes whose vGPUs are in use.
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [list, watch]
  {{- with include "vgpu.driverAddon" . }}
  - apiGroups: [harvesterhci.io]
    resources: [addons]
    resourceNames: [{{ quote . }}]
    verbs: [get]
  {{- end }}
{{- end }}
