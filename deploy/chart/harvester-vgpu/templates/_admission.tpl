{{/* The fields that every webhook has. The manager adds caBundle and the path, which it picks by the name. Takes (list ROOT NAME). */}}
{{- define "vgpu.webhook" -}}
name: {{ index . 1 }}.vgpu.harvesterhci.io
admissionReviewVersions: [v1]
sideEffects: None
{{- /* A manager that is down must stop no VM, and must not keep itself from being switched off. */}}
failurePolicy: Ignore
timeoutSeconds: 5
clientConfig:
  service: {namespace: {{ (index . 0).Release.Namespace | quote }}, name: harvester-vgpu-webhook, port: 443}
{{- end }}

{{/* A webhook's rules and conditions for the add-on's kinds, when their intent changes. */}}
{{- define "vgpu.matchDevices" -}}
rules:
  - apiGroups: [devices.harvesterhci.io]
    apiVersions: [v1beta1]
    resources: [sriovgpudevices, vgpudevices]
    operations: [CREATE, UPDATE, DELETE]
  - apiGroups: [devices.harvesterhci.io]
    apiVersions: [v1beta1]
    resources: [migconfigurations]
    operations: [CREATE, UPDATE]
matchConditions:
  # These two record what the hardware has, and a restore must not wait for the manager.
  - name: not-from-a-node
    expression: >-
      request.userInfo.username != '{{ include "vgpu.user" (list . "agent") }}'
      && request.userInfo.username != 'system:serviceaccount:harvester-system:harvester-pcidevices-controller'
  # It writes for pools, and has judged that by the same watches.
  - name: not-from-the-manager
    expression: request.operation != 'UPDATE' || request.userInfo.username != '{{ include "vgpu.user" (list . "manager") }}'
  - name: intent-changes
    expression: >-
      request.operation != 'UPDATE' || object.?spec != oldObject.?spec
      || object.metadata.?annotations[?'vgpu.harvesterhci.io/mode'] != oldObject.metadata.?annotations[?'vgpu.harvesterhci.io/mode']
{{- end }}

{{/* A webhook's rules and conditions for the kinds of passthrough, when their intent changes. With it off, only new claims. */}}
{{- define "vgpu.matchPassthrough" -}}
{{- if include "vgpu.passthrough" . -}}
rules:
  - apiGroups: [devices.harvesterhci.io]
    apiVersions: [v1beta1]
    resources: [pcideviceclaims, usbdeviceclaims, sriovnetworkdevices]
    operations: [CREATE, UPDATE, DELETE]
  - {apiGroups: [devices.harvesterhci.io], apiVersions: [v1beta1], resources: [pcidevices], operations: [UPDATE, DELETE]}
  - {apiGroups: [devices.harvesterhci.io], apiVersions: [v1beta1], resources: [usbdevices], operations: [DELETE]}
matchConditions:
  # An agent must never wait for the manager, which has judged its own writes by the same watches.
  - name: not-from-the-add-on
    expression: >-
      request.userInfo.username != '{{ include "vgpu.user" (list . "agent") }}'
      && request.userInfo.username != '{{ include "vgpu.user" (list . "manager") }}'
  - name: not-what-harvesters-controller-records
    expression: >-
      request.userInfo.username != 'system:serviceaccount:harvester-system:harvester-pcidevices-controller'
      || (request.resource.resource == 'pcideviceclaims' && object != null
        && !object.metadata.?annotations[?'pcidevices.harvesterhci.io/skip-vfio-binding'].hasValue())
  - name: intent-changes
    expression: >-
      request.operation != 'UPDATE' || object.?spec.orValue({}) != oldObject.?spec.orValue({})
      || ['pcidevices.harvesterhci.io/skip-vfio-binding', 'pcidevice.harvesterhci.io/override-resource-name', 'vgpu.harvesterhci.io/vf-settings']
      .exists(key, object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])
{{- else -}}
rules:
  - apiGroups: [devices.harvesterhci.io]
    apiVersions: [v1beta1]
    resources: [pcideviceclaims]
    operations: [CREATE, UPDATE]
matchConditions:
  - name: becomes-passthrough
    expression: >-
      !object.metadata.?annotations[?'pcidevices.harvesterhci.io/skip-vfio-binding'].hasValue()
      && (oldObject == null || oldObject.metadata.?annotations[?'pcidevices.harvesterhci.io/skip-vfio-binding'].hasValue())
{{- end }}
{{- end }}

{{/*
A webhook's rules and conditions for VMs that have devices, when those or the VM's switch change. Takes true to match
also every edit of one with several gpus, on which the mutator of Harvester's controller would fail, and the end of a wait
for devices, at which their entries are amended.
*/}}
{{- define "vgpu.matchVms" -}}
rules:
  - {apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachines], operations: [CREATE, UPDATE]}
  - {apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachineinstances], operations: [CREATE]}
matchConditions:
  - name: has-devices
    expression: >-
      [object.?spec.?template.?spec.?domain.?devices.orValue({}), object.?spec.?domain.?devices.orValue({})]
      .exists(devices, has(devices.gpus) || has(devices.hostDevices))
  - name: devices-change-or-it-starts
    expression: >-
      oldObject == null
      || object.spec.template.spec.domain.devices.?gpus != oldObject.?spec.?template.?spec.?domain.?devices.?gpus
      || object.spec.template.spec.domain.devices.?hostDevices != oldObject.?spec.?template.?spec.?domain.?devices.?hostDevices
      || (object.spec.?runStrategy != oldObject.spec.?runStrategy && object.spec.?runStrategy.orValue('') != 'Halted')
      || (object.spec.?running.orValue(false) && !oldObject.spec.?running.orValue(false))
      {{- if . }}
      || object.metadata.?annotations[?'vgpu.harvesterhci.io/awaited-devices'] != oldObject.metadata.?annotations[?'vgpu.harvesterhci.io/awaited-devices']
      || size(object.spec.template.spec.domain.devices.?gpus.orValue([])) > 1
      {{- end }}
{{- end }}

{{/* A webhook's rules and conditions for new launcher pods. Takes true for all, and else matches those with an NVIDIA device. */}}
{{- define "vgpu.matchLaunchers" -}}
rules:
  - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
objectSelector:
  matchLabels: {kubevirt.io: virt-launcher}
{{- if not . }}
matchConditions:
  - name: has-an-nvidia-device
    expression: object.spec.containers.exists(c, c.?resources.?limits.orValue({}).exists(name, name.startsWith('nvidia.com/')))
{{- end }}
{{- end }}

{{/* Limits a webhook to the driver's namespace. */}}
{{- define "vgpu.inDriverNamespace" -}}
namespaceSelector:
  matchLabels: {kubernetes.io/metadata.name: {{ .Values.driver.namespace | quote }}}
{{- end }}

{{/* A policy and its binding. Takes (list ROOT NAME) or (list ROOT NAME PARAM_REF), and ends inside the policy's spec. */}}
{{- define "vgpu.policy" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- include "vgpu.metadata" . | nindent 2 }}
spec:
  policyName: {{ include "vgpu.name" . }}
  validationActions: [Deny]
  {{- if eq (len .) 3 }}
  paramRef: {{ toJson (index . 2) }}
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "vgpu.metadata" . | nindent 2 }}
spec:
  failurePolicy: Fail
{{- end }}

{{/* Limits a policy to one component's requests. Takes (list ROOT COMPONENT). */}}
{{- define "vgpu.matchUser" -}}
matchConditions:
  - name: from-the-{{ index . 1 }}
    expression: request.userInfo.username == '{{ include "vgpu.user" . }}'
{{- end }}

{{/* A policy's variable: the node of the pod that the token was issued for, or '' for another token. */}}
{{- define "vgpu.tokenNode" -}}
name: node
expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][?0].orValue('')
{{- end }}

{{/* CEL: whether two maps are equal but for one key. Takes (list NEW OLD KEY). */}}
{{- define "vgpu.sameBut" -}}
{{- $new := printf "dyn(%s)" (index . 0) -}}
{{- $old := printf "dyn(%s)" (index . 1) -}}
{{ $new }}.all(k, k == '{{ index . 2 }}' || (k in {{ $old }} && {{ $old }}[k] == {{ $new }}[k])) && {{ $old }}.all(k, k == '{{ index . 2 }}' || k in {{ $new }})
{{- end }}
