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
  - {{ include "vgpu.webhook" (list . "devices" "/validate") | indent 4 | trim }}
    {{- include "vgpu.matchDevices" . | nindent 4 }}
  - {{ include "vgpu.webhook" (list . "passthrough" "/validate") | indent 4 | trim }}
    {{- include "vgpu.matchClaims" . | nindent 4 }}
  - {{ include "vgpu.webhook" (list . "vms" "/validate") | indent 4 | trim }}
    {{- include "vgpu.matchVms" . | nindent 4 }}
  - {{ include "vgpu.webhook" (list . "pools" "/validate") | indent 4 | trim }}
    rules:
      - {apiGroups: [vgpu.harvesterhci.io], apiVersions: [v1alpha1], resources: [vgpupools], operations: [CREATE, UPDATE]}
  - {{ include "vgpu.webhook" (list . "addons" "/validate") | indent 4 | trim }}
    rules:
      - {apiGroups: [harvesterhci.io], apiVersions: [v1beta1], resources: [addons], operations: [UPDATE, DELETE]}
    matchConditions:
      - name: ours-or-the-drivers
        expression: {{ printf "oldObject.spec.chart == 'harvester-vgpu' || request.name == %s" (dig "driver" "addon" "nvidia-driver-toolkit" .Values.AsMap | toString | toJson) | quote }}
      - name: is-on-and-changes
        expression: oldObject.spec.enabled && (object == null || object.spec != oldObject.spec)
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  {{- include "vgpu.metadata" $webhook | nindent 2 }}
webhooks:
  # These three also refuse beside Harvester's own controller, whose validator would otherwise answer in our place.
  {{- range $name, $match := dict "devices" "vgpu.matchDevices" "passthrough" "vgpu.matchClaims" "vms" "vgpu.matchVms" }}
  - {{ include "vgpu.webhook" (list $ $name "/mutate") | indent 4 | trim }}
    {{- include $match $ | nindent 4 }}
  {{- end }}
  {{- if include "vgpu.isOn" (list . "policies") }}
  - {{ include "vgpu.webhook" (list . "preemption" "/gate") | indent 4 | trim }}
    {{- include "vgpu.matchLaunchers" . | nindent 4 }}
  {{- end }}
  {{- if include "vgpu.switch" (list "launcher.sysResource" (dig "launcher" "sysResource" false .Values.AsMap)) }}
  - {{ include "vgpu.webhook" (list . "launchers" "/mutate") | indent 4 | trim }}
    {{- include "vgpu.matchLaunchers" . | nindent 4 }}
  {{- end }}
  {{- if .Values.ownedNodes }}
  # The manager repairs the DaemonSet's affinity too, but by then a pod may be on its way to one of our nodes.
  - {{ include "vgpu.webhook" (list . "stock" "/mutate") | indent 4 | trim }}
    rules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], operations: [CREATE, UPDATE]}
    objectSelector:
      matchLabels: {app.kubernetes.io/name: harvester-pcidevices-controller}
  {{- end }}
{{- end }}
