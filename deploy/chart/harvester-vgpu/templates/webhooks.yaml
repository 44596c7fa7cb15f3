{{- if include "vgpu.isOn" (list . "webhooks") }}
{{- $webhook := list . "webhook" -}}
apiVersion: v1
kind: Service
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "vgpu.metadata" $webhook | nindent 2 }}
spec:
  selector:
    {{- include "vgpu.selector" (list . "manager") | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: 8443}
---
# The manager fills it. Made here, it goes with the release, and the manager needs no right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "vgpu.metadata" $webhook | nindent 2 }}
type: Opaque
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  {{- include "vgpu.metadata" $webhook | nindent 2 }}
webhooks:
  - {{ include "vgpu.webhook" (list . "devices") | indent 4 | trim }}
    {{- include "vgpu.matchDevices" . | nindent 4 }}
  - {{ include "vgpu.webhook" (list . "passthrough") | indent 4 | trim }}
    {{- include "vgpu.matchPassthrough" . | nindent 4 }}
  - {{ include "vgpu.webhook" (list . "vms") | indent 4 | trim }}
    {{- include "vgpu.matchVms" false | nindent 4 }}
  - {{ include "vgpu.webhook" (list . "pools") | indent 4 | trim }}
    rules:
      - {apiGroups: [vgpu.harvesterhci.io], apiVersions: [v1alpha1], resources: [vgpupools], operations: [CREATE, UPDATE]}
  - {{ include "vgpu.webhook" (list . "addons") | indent 4 | trim }}
    rules:
      - {apiGroups: [harvesterhci.io], apiVersions: [v1beta1], resources: [addons], operations: [UPDATE, DELETE]}
    matchConditions:
      - name: ours-or-the-drivers
        expression: {{ printf "oldObject.spec.chart == 'harvester-vgpu' || request.name == %s" (include "vgpu.driverAddon" . | toJson) | quote }}
      - name: is-on-and-changes
        expression: oldObject.spec.enabled && (object == null || object.spec != oldObject.spec)
  - {{ include "vgpu.webhook" (list . "crds") | indent 4 | trim }}
    rules:
      - {apiGroups: [apiextensions.k8s.io], apiVersions: [v1], resources: [customresourcedefinitions], operations: [DELETE]}
    matchConditions:
      - name: holds-intent
        expression: >-
          oldObject.metadata.name in ['vgpupools.vgpu.harvesterhci.io', 'sriovgpudevices.devices.harvesterhci.io',
          'vgpudevices.devices.harvesterhci.io', 'migconfigurations.devices.harvesterhci.io']
          {{- if include "vgpu.passthrough" . }}
          || oldObject.metadata.name.matches('^((pci|usb)device(claim)?s|sriovnetworkdevices)[.]devices[.]harvesterhci[.]io$')
          {{- end }}
  - {{ include "vgpu.webhook" (list . "stock-deletions") | indent 4 | trim }}
    rules:
      - apiGroups: [devices.harvesterhci.io]
        apiVersions: [v1beta1]
        resources: [sriovgpudevices, vgpudevices, migconfigurations]
        operations: [DELETE]
      {{- if include "vgpu.passthrough" . }}
      - apiGroups: [devices.harvesterhci.io]
        apiVersions: [v1beta1]
        resources: [pcidevices, pcideviceclaims, usbdevices, usbdeviceclaims, sriovnetworkdevices]
        operations: [DELETE]
      {{- end }}
    matchConditions:
      - name: from-harvesters-controller
        expression: request.userInfo.username == 'system:serviceaccount:harvester-system:harvester-pcidevices-controller'
  {{- $prefix := include "vgpu.driverPodPrefix" . | toJson }}
  - {{ include "vgpu.webhook" (list . "driver-pods") | indent 4 | trim }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE, DELETE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/eviction], operations: [CREATE]}
    {{- include "vgpu.inDriverNamespace" . | nindent 4 }}
    matchConditions:
      # A deletion of many pods at once has no name in its request.
      - name: named-like-a-driver
        expression: {{ printf "(oldObject == null ? request.name : oldObject.metadata.name).startsWith(%s)" $prefix | quote }}
      - name: stops-it
        expression: request.operation != 'UPDATE' || object.spec.containers.map(c, c.image) != oldObject.spec.containers.map(c, c.image)
  - {{ include "vgpu.webhook" (list . "driver-daemonsets") | indent 4 | trim }}
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], operations: [DELETE]}
    {{- include "vgpu.inDriverNamespace" . | nindent 4 }}
  - {{ include "vgpu.webhook" (list . "driver-upgrades") | indent 4 | trim }}
    rules:
      - {apiGroups: [harvesterhci.io], apiVersions: [v1beta1], resources: [upgrades], operations: [CREATE]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "vgpu.metadata" $webhook | nindent 2 }}
webhooks:
  # These three also refuse beside Harvester's own controller, whose validator would otherwise answer in our place.
  {{- range $name, $match := dict "devices" "vgpu.matchDevices" "passthrough" "vgpu.matchPassthrough" "vms" "vgpu.matchVms" }}
  - {{ include "vgpu.webhook" (list $ $name) | indent 4 | trim }}
    {{- include $match $ | nindent 4 }}
  {{- end }}
  - {{ include "vgpu.webhook" (list . "restore-objects") | indent 4 | trim }}
    rules:
      - apiGroups: [devices.harvesterhci.io]
        apiVersions: [v1beta1]
        resources: [sriovgpudevices, vgpudevices, migconfigurations]
        operations: [CREATE, UPDATE]
      - {apiGroups: [vgpu.harvesterhci.io], apiVersions: [v1alpha1], resources: [vgpunodes], operations: [CREATE, UPDATE]}
    matchConditions:
      - name: belongs-to-a-node
        expression: object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'Node')
  - {{ include "vgpu.webhook" (list . "restore-nodes") | indent 4 | trim }}
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [nodes], operations: [CREATE]}
  - {{ include "vgpu.webhook" (list . "permits") | indent 4 | trim }}
    rules:
      - {apiGroups: [kubevirt.io], apiVersions: [v1], resources: [kubevirts], operations: [UPDATE]}
    matchConditions:
      - name: the-one-object
        expression: {{ printf "request.namespace == %s && request.name == %s" (toJson (toString .Values.kubevirt.namespace)) (toJson (toString .Values.kubevirt.name)) | quote }}
      - name: not-from-the-manager
        expression: request.userInfo.username != '{{ include "vgpu.user" (list . "manager") }}'
      - name: list-or-record-changes
        expression: >-
          object.?spec.?configuration.?permittedHostDevices != oldObject.?spec.?configuration.?permittedHostDevices
          || object.metadata.?annotations[?'vgpu.harvesterhci.io/permitted'] != oldObject.metadata.?annotations[?'vgpu.harvesterhci.io/permitted']
  {{- if include "vgpu.isOn" (list . "policies") }}
  - {{ include "vgpu.webhook" (list . "preemption") | indent 4 | trim }}
    {{- include "vgpu.matchLaunchers" false | nindent 4 }}
  {{- end }}
  {{- if include "vgpu.switch" (list "launcher.sysResource" (dig "launcher" "sysResource" false .Values.AsMap)) }}
  - {{ include "vgpu.webhook" (list . "launchers") | indent 4 | trim }}
    {{- include "vgpu.matchLaunchers" (include "vgpu.passthrough" .) | nindent 4 }}
  {{- end }}
  # The manager repairs the DaemonSet's affinity too, but by then a pod may be on its way to one of our nodes.
  - {{ include "vgpu.webhook" (list . "stock") | indent 4 | trim }}
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], operations: [CREATE, UPDATE]}
    objectSelector:
      matchLabels: {app.kubernetes.io/name: harvester-pcidevices-controller}
{{- end }}
