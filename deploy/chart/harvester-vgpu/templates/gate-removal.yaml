{{- /*
A pod keeps a scheduling gate until someone takes it off. So this runs once the manager has gone, or has lost that right
with the policies. After the release's deletion and not before, so that no pod is gated later, and no failure stops it.
*/}}
{{- $events := list "post-delete" }}
{{- if not (include "vgpu.isOn" (list . "policies")) }}
{{- range dig "webhooks" list (lookup "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "" "harvester-vgpu-webhook") }}
{{- if hasPrefix "preemption." .name }}{{ $events = append $events "post-upgrade" }}{{ end }}
{{- end }}
{{- end }}
{{- $part := list . "gate-removal" }}
{{- $hook := dict "helm.sh/hook" (join "," $events) "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "vgpu.metadata" $part | nindent 2 }}
  annotations: {{ toJson $hook }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  {{- include "vgpu.metadata" $part | nindent 2 }}
  annotations: {{ toJson $hook }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  {{- include "vgpu.metadata" $part | nindent 2 }}
  annotations: {{ toJson $hook }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "vgpu.name" $part }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "vgpu.name" $part }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "vgpu.metadata" $part | nindent 2 }}
  annotations: {{ merge (dict "helm.sh/hook-weight" "1") $hook | toJson }}
spec:
  activeDeadlineSeconds: 120
  template:
    metadata:
      labels:
        {{- include "vgpu.labels" $part | nindent 8 }}
    spec:
      serviceAccountName: {{ include "vgpu.name" $part }}
      restartPolicy: OnFailure
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.manager.nodeSelector }}
      tolerations: {{ toJson .Values.manager.tolerations }}
      securityContext: {{ toJson .Values.manager.podSecurityContext }}
      containers:
        - name: gate-removal
          {{- include "vgpu.image" . | nindent 10 }}
          command: [/opt/java/bin/java, -XX:SharedArchiveFile=/opt/vgpu/manager.jsa, -Xmx128m, -jar, /usr/bin/vgpu, manager, remove-gates]
          resources: {{ toJson .Values.manager.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
